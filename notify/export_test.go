package notify

import "fmt"

// RefuseWrites makes the store fail as on a full disk: it can be read, but not written.
func (s *Store) RefuseWrites(refuse bool) error {
	s.db.SetMaxOpenConns(1) // the setting is a connection's
	_, err := s.db.Exec(fmt.Sprint("PRAGMA query_only = ", refuse))
	return err
}
