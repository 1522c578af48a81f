package supervisor

import "errors"

// Nudge puts a note in the inbox of a run. After an error, nothing has been sent.
func (t *tab) Nudge(int, string) error { return errors.ErrUnsupported }

// EndStep begins to end the processes that the last observation named in Signs.Lone.
func (t *tab) EndStep(int) error { return errors.ErrUnsupported }
