package mask

import (
	"errors"
	"io"
)

type writer struct{ out io.Writer }

// Writer returns a writer that masks each write as one text.
func Writer(w io.Writer) io.Writer { return writer{w} }

func (w writer) Write(text []byte) (int, error) {
	if _, err := io.WriteString(w.out, Text(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// Bypass undoes Writer, for a document that was masked before it was encoded.
func Bypass(w io.Writer) io.Writer {
	if masking, ok := w.(writer); ok {
		return masking.out
	}
	return w
}

// Error returns err, or just its masked message if that holds a secret.
func Error(err error) error {
	if err == nil || Text(err.Error()) == err.Error() {
		return err
	}
	return errors.New(Text(err.Error()))
}
