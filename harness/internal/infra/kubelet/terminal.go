package kubelet

import (
	"bytes"
	"context"
	"io"

	"golang.org/x/term"
	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
)

// terminal does for a user's raw terminal what a node's kernel would: it echoes, and lets a line be edited.
type terminal struct {
	*term.Terminal
	line bytes.Buffer
}

func onTerminal(ctx context.Context, raw streams, resize <-chan remotecommand.TerminalSize) streams {
	t := &terminal{Terminal: term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{raw.in, raw.out}, "")}
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case size, open := <-resize:
				if !open {
					return
				}
				if size.Width > 0 {
					_ = t.SetSize(int(size.Width), int(size.Height)) // a lost connection shows at the next read
				}
			}
		}
	}()
	return streams{t, t, t}
}

func (t *terminal) Read(data []byte) (int, error) {
	if t.line.Len() == 0 {
		line, err := t.ReadLine()
		if err != nil {
			return 0, err
		}
		t.line.WriteString(line + "\n")
	}
	return t.line.Read(data)
}
