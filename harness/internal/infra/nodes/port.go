package nodes

import (
	"crypto/rand"
	"crypto/subtle"
	"io"
	"net"
	"time"
)

const handshakeTimeout = time.Minute

// port is where one machine's boots call in. Anyone on this host can connect,
// so a caller must first send the token that only its container was given.
type port struct {
	listener net.Listener
	token    string
	boots    chan net.Conn
	closed   chan struct{}
}

func listen() (*port, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &port{listener, rand.Text(), make(chan net.Conn), make(chan struct{})}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go p.admit(conn)
		}
	}()
	return p, nil
}

func (p *port) admit(conn net.Conn) {
	_ = conn.SetDeadline(time.Now().Add(handshakeTimeout))
	token := make([]byte, len(p.token))
	if _, err := io.ReadFull(conn, token); err == nil && subtle.ConstantTimeCompare(token, []byte(p.token)) == 1 {
		_ = conn.SetDeadline(time.Time{})
		select {
		case p.boots <- conn:
			return
		case <-p.closed:
		}
	}
	_ = conn.Close()
}

func (p *port) close() {
	close(p.closed)
	_ = p.listener.Close()
}
