package loopback

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
)

// A program in a private network namespace reaches chosen ports of this host
// through a folder that both see, which has a Unix socket for each port.

// Expose offers a loopback address in dir, until the listener is closed.
func Expose(dir, address string) (io.Closer, error) {
	_, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	// The folder's own path may be too long for a socket's address.
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), port)})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	go Forward(listener, func() (net.Conn, error) { return Dial(context.Background(), "tcp", address) })
	return listener, nil
}

// Relay listens, inside the namespace, on each port that dir offers.
func Relay(dir string) error {
	sockets, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, socket := range sockets {
		listener, err := net.Listen("tcp", "127.0.0.1:"+socket.Name())
		if err != nil {
			return err
		}
		go Forward(listener, func() (net.Conn, error) { return net.Dial("unix", filepath.Join(dir, socket.Name())) })
	}
	return nil
}

// Forward joins each caller to a new connection, until the listener is closed.
func Forward(listener net.Listener, dial func() (net.Conn, error)) {
	for {
		caller, err := listener.Accept()
		if err != nil {
			return
		}
		go Join(caller, dial)
	}
}

// Join copies both ways between a caller and a new connection, and closes both.
func Join(caller net.Conn, dial func() (net.Conn, error)) {
	defer caller.Close()
	server, err := dial()
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, caller)
		_ = server.Close()
	}()
	_, _ = io.Copy(caller, server)
}
