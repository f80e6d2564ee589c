package run

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"
)

// loadBalancer is the one address from which machines fetch their config. It
// leads to the bootstrap server first, and to the cluster's later.
type loadBalancer struct {
	url string
	// transport is set if there is no socket.
	transport http.RoundTripper
	close     func() error
	behind    atomic.Pointer[http.Handler]
}

func inProcessLoadBalancer() *loadBalancer {
	lb := &loadBalancer{url: "http://api-int:22623"}
	lb.transport = lb
	return lb
}

func listeningLoadBalancer() (*loadBalancer, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the config server: %w", err)
	}
	lb := &loadBalancer{url: "http://" + listener.Addr().String()}
	server := &http.Server{Handler: lb, ReadHeaderTimeout: time.Minute}
	lb.close = server.Close
	lb.leadTo(http.NotFoundHandler())
	go func() { _ = server.Serve(listener) }() // it ends with ErrServerClosed
	return lb, nil
}

func (lb *loadBalancer) leadTo(server http.Handler) { lb.behind.Store(&server) }

func (lb *loadBalancer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	(*lb.behind.Load()).ServeHTTP(w, r)
}

func (lb *loadBalancer) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	lb.ServeHTTP(w, r)
	return w.Result(), nil
}
