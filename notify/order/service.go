package order

// ServiceTab is the Tab of an order to the service. It has the form of a tab's id, so
// that any release passes such an order on, and it is the same each time the service starts.
const ServiceTab = "0-service"
