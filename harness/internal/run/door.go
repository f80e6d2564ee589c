package run

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"
)

// door is the one address from which machines fetch their config. Like a real
// cluster's load balancer, it leads to the bootstrap server first and to the
// cluster's later.
type door struct {
	url string
	// transport is set if there is no socket.
	transport http.RoundTripper
	close     func() error
	behind    atomic.Pointer[http.Handler]
}

func inProcessDoor() *door {
	d := &door{url: "http://api-int:22623"}
	d.transport = d
	return d
}

func listeningDoor() (*door, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the config server: %w", err)
	}
	d := &door{url: "http://" + listener.Addr().String()}
	server := &http.Server{Handler: d, ReadHeaderTimeout: time.Minute}
	d.close = server.Close
	d.leadTo(http.NotFoundHandler())
	go func() { _ = server.Serve(listener) }() // it ends with ErrServerClosed
	return d, nil
}

func (d *door) leadTo(server http.Handler) { d.behind.Store(&server) }

func (d *door) ServeHTTP(w http.ResponseWriter, r *http.Request) { (*d.behind.Load()).ServeHTTP(w, r) }

func (d *door) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	d.ServeHTTP(w, r)
	return w.Result(), nil
}
