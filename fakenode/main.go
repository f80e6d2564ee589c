package fakenode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/loopback"
)

// TokenVariable names the environment variable from which Main takes the token
// that proves it to the harness.
const TokenVariable = "MCOSIM_NODE_TOKEN"

// Main is a container's entry point, and returns its exit code. Its arguments
// are the harness's loopback address and the disk's folder. It connects, sends
// its token, and serves Control for one boot to the Remote at the other end.
// It ends when the connection does, so a node never outlives its harness.
func Main(args []string) int {
	if len(args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: mcosim-node ADDRESS DISK\nmcosim runs this program in its node containers.")
		return int(exit.BadInput)
	}
	err := serveOneBoot(context.Background(), args[0], args[1])
	if err != nil {
		fmt.Fprintln(os.Stderr, "mcosim-node:", err)
	}
	return int(exit.CodeOf(err))
}

func serveOneBoot(ctx context.Context, address, dir string) error {
	disk, err := OpenDisk(dir)
	if err != nil {
		return err
	}
	defer disk.Close()
	conn, err := loopback.Dial(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("reach the harness: %w", err)
	}
	defer conn.Close()
	if _, err := io.WriteString(conn, os.Getenv(TokenVariable)); err != nil {
		return err
	}
	err = serveControl(ctx, conn, Host{Disk: disk, HTTP: loopback.Transport(), Connect: loopback.Connect})
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func serveControl(ctx context.Context, conn io.ReadWriter, host Host) error {
	in, out := json.NewDecoder(conn), json.NewEncoder(conn)
	var spec Spec
	if err := in.Decode(&spec); err != nil {
		return err
	}
	control := PowerOn(spec, host)
	// Calls are read ahead, so that the end of the connection also ends a step
	// that is waiting for a server.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	calls := make(chan remoteCall, 1)
	go func() {
		defer close(calls)
		for {
			var call remoteCall
			if err := in.Decode(&call); err != nil {
				cancel(err)
				return
			}
			calls <- call
		}
	}()
	for call := range calls {
		if err := out.Encode(call.answer(ctx, control)); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}
