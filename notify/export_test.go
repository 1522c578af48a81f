package notify

import "fmt"

// RefuseWrites makes the store fail as on a full disk: it can be read, but not written.
func (s *Store) RefuseWrites(refuse bool) error {
	statements := `DROP TRIGGER refuse_insert; DROP TRIGGER refuse_update`
	if refuse {
		const trigger = `CREATE TRIGGER refuse_%s BEFORE %[1]s ON %s BEGIN SELECT RAISE(ABORT, 'the disk is full'); END;`
		statements = fmt.Sprintf(trigger, "insert", "alerts") + fmt.Sprintf(trigger, "update", "deliveries")
	}
	_, err := s.db.Exec(statements)
	return err
}
