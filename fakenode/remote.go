package fakenode

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/machine"
)

// On the wire, the channel is a stream of JSON values: the Spec, and then a
// reply for each call. An empty call inspects, and a reset gets no reply. The
// machine may also send a signal at any time.
type remoteCall struct {
	Step  *machine.StepRequest `json:"step,omitempty"`
	Edit  *machine.Edit        `json:"edit,omitempty"`
	Exec  *machine.Command     `json:"exec,omitempty"`
	Reset *reset               `json:"reset,omitempty"`
}

// reset ends a boot, and has the process replace itself with a new one, which calls in again.
type reset struct {
	EmptyDisk bool `json:"emptyDisk,omitempty"`
}

func (*reset) Error() string { return "the machine was reset" }

type remoteReply struct {
	Signal   bool               `json:"signal,omitempty"`
	Result   machine.StepResult `json:"result,omitzero"`
	Snapshot machine.Snapshot   `json:"snapshot,omitzero"`
	Output   machine.Output     `json:"output,omitzero"`
	Error    string             `json:"error,omitempty"`
	Code     exit.Code          `json:"code,omitempty"`
}

func (c remoteCall) answer(ctx context.Context, control machine.Control) (reply remoteReply) {
	var err error
	switch {
	case c.Step != nil:
		reply.Result, err = control.Step(ctx, *c.Step)
	case c.Edit != nil:
		err = control.Edit(ctx, *c.Edit)
	case c.Exec != nil:
		reply.Output, err = control.Exec(ctx, *c.Exec)
	default:
		reply.Snapshot, err = control.Inspect(ctx)
	}
	if err != nil {
		reply.Error, reply.Code = err.Error(), exit.CodeOf(err)
	}
	return reply
}

// Remote powers on the machine whose Main is at the other end of conn, and
// returns its Control. The caller has read and checked the token. Closing conn
// cuts the power, and so does the end of a call's context.
func Remote(conn io.ReadWriteCloser, spec machine.Spec) (*RemoteControl, error) {
	r := &RemoteControl{conn: conn, out: json.NewEncoder(conn), replies: make(chan remoteReply, 1)}
	go r.read(json.NewDecoder(conn))
	return r, r.out.Encode(spec)
}

// RemoteControl drives a machine in another process.
type RemoteControl struct {
	mu   sync.Mutex
	conn io.Closer
	out  *json.Encoder
	// replies is closed once lost is set.
	replies  chan remoteReply
	lost     error
	onSignal atomic.Pointer[func()]
}

// OnSignal names the function to call, on another goroutine, when a step that is underway has more to tell.
func (r *RemoteControl) OnSignal(do func()) { r.onSignal.Store(&do) }

// Reset cuts the power without the help of a container engine, which is much slower. It ends no child process.
func (r *RemoteControl) Reset(emptyDisk bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.out.Encode(remoteCall{Reset: &reset{emptyDisk}})
}

func (r *RemoteControl) read(in *json.Decoder) {
	defer close(r.replies)
	for r.lost == nil {
		var reply remoteReply
		r.lost = in.Decode(&reply)
		if r.lost == nil && !reply.Signal {
			r.replies <- reply
			continue
		}
		// A lost connection signals too, so that the harness calls and learns of it.
		if do := r.onSignal.Load(); do != nil {
			(*do)()
		}
	}
}

// Step implements machine.Control.
func (r *RemoteControl) Step(ctx context.Context, request machine.StepRequest) (machine.StepResult, error) {
	reply, err := r.call(ctx, remoteCall{Step: &request})
	return reply.Result, err
}

// Edit implements machine.Control.
func (r *RemoteControl) Edit(ctx context.Context, edit machine.Edit) error {
	_, err := r.call(ctx, remoteCall{Edit: &edit})
	return err
}

// Exec implements machine.Control.
func (r *RemoteControl) Exec(ctx context.Context, command machine.Command) (machine.Output, error) {
	reply, err := r.call(ctx, remoteCall{Exec: &command})
	return reply.Output, err
}

// Inspect implements machine.Control.
func (r *RemoteControl) Inspect(ctx context.Context) (machine.Snapshot, error) {
	reply, err := r.call(ctx, remoteCall{})
	return reply.Snapshot, err
}

func (r *RemoteControl) call(ctx context.Context, call remoteCall) (reply remoteReply, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ctx.Err() != nil {
		return reply, context.Cause(ctx)
	}
	defer context.AfterFunc(ctx, func() { _ = r.conn.Close() })()
	if err = r.out.Encode(call); err == nil {
		var open bool
		if reply, open = <-r.replies; !open {
			err = r.lost
		}
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return reply, context.Cause(ctx)
	case err != nil:
		return reply, fmt.Errorf("lost the control channel: %w", err)
	case reply.Error != "":
		return reply, cmp.Or(reply.Code, exit.Environment).Errorf("%s", reply.Error)
	}
	return reply, nil
}
