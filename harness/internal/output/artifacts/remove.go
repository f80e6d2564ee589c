package artifacts

import (
	"errors"
	"os"
)

// Remove deletes the record in dir, if there is one, and nothing that anybody else has put there.
func Remove(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil // no record is there
	}
	defer root.Close()
	if _, err := root.Stat(timelineFile); err != nil {
		return nil
	}
	err = errors.Join(removeEarlierRecord(root), root.Remove(timelineFile))
	_ = os.Remove(dir) // which fails unless it is empty
	return err
}
