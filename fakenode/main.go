package fakenode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/mcosim/mcosim/fakenode/internal/host"
	"github.com/mcosim/mcosim/fakenode/internal/upstream"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/machine"
)

// TokenVariable names the environment variable from which Main takes the token
// that proves it to the harness.
const TokenVariable = "MCOSIM_NODE_TOKEN"

// Main is a container's entry point, and returns its exit code. Its arguments
// are the harness's loopback address and the disk's folder. It connects, sends
// its token, and serves Control for one boot to the Remote at the other end.
// It ends when the connection does, so a node never outlives its harness. On a
// reset it replaces its process with a new one.
func Main(args []string) int {
	if len(args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: mcosim-node ADDRESS DISK\nmcosim runs this program in its node containers.")
		return int(exit.BadInput)
	}
	err := serveOneBoot(context.Background(), args[0], args[1])
	if asked, ok := errors.AsType[*reset](err); ok {
		err = startAfresh(args[1], asked.EmptyDisk)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "mcosim-node:", err)
	}
	return int(exit.CodeOf(err))
}

// startAfresh returns only if it fails.
func startAfresh(disk string, emptyDisk bool) error {
	if emptyDisk {
		entries, err := os.ReadDir(disk)
		for _, entry := range entries {
			err = errors.Join(err, os.RemoveAll(filepath.Join(disk, entry.Name())))
		}
		if err != nil {
			return err
		}
	}
	return syscall.Exec(os.Args[0], os.Args, os.Environ())
}

func serveOneBoot(ctx context.Context, address, dir string) error {
	disk, root, err := openDisk(dir)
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
	err = serveControl(ctx, conn, Hardware{Disk: disk, HTTP: loopback.Transport(), Connect: loopback.Connect}, root)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// openDisk also returns a Root, if the harness has confined this machine for a real daemon.
func openDisk(dir string) (Disk, *upstream.Root, error) {
	mounts := filepath.SplitList(os.Getenv(machine.MountsVariable))
	if len(mounts) == 0 {
		disk, err := OpenDisk(dir)
		return disk, nil, err
	}
	root, err := upstream.OpenRoot(dir, mounts)
	if err != nil {
		return nil, nil, err
	}
	return root.Disk(), root, loopback.Relay(machine.RelayDir)
}

func serveControl(ctx context.Context, conn io.ReadWriter, hardware Hardware, root *upstream.Root) error {
	in, out := json.NewDecoder(conn), json.NewEncoder(conn)
	var spec machine.Spec
	if err := in.Decode(&spec); err != nil {
		return err
	}
	var sending sync.Mutex
	send := func(reply remoteReply) error {
		sending.Lock()
		defer sending.Unlock()
		return out.Encode(reply)
	}
	boot := PowerOn(spec, hardware)
	if root != nil {
		boot = control{host.PowerOn(spec, hardware, launcher{root})}
		root.Signal = func() { _ = send(remoteReply{Signal: true}) } // a lost connection ends the boot anyway
	}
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
		if call.Reset != nil {
			return call.Reset
		}
		if err := send(call.answer(ctx, boot)); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}
