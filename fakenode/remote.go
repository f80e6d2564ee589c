package fakenode

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/mcosim/mcosim/internal/exit"
)

// On the wire, the channel is a stream of JSON values: the Spec, and then a
// reply for each call. A call that neither steps nor edits inspects.
type remoteCall struct {
	Step *StepRequest `json:"step,omitempty"`
	Edit *Edit        `json:"edit,omitempty"`
}

type remoteReply struct {
	Result   StepResult `json:"result,omitzero"`
	Snapshot Snapshot   `json:"snapshot,omitzero"`
	Error    string     `json:"error,omitempty"`
	Code     exit.Code  `json:"code,omitempty"`
}

func (c remoteCall) answer(ctx context.Context, control Control) (reply remoteReply) {
	var err error
	switch {
	case c.Step != nil:
		reply.Result, err = control.Step(ctx, *c.Step)
	case c.Edit != nil:
		err = control.Edit(ctx, *c.Edit)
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
func Remote(conn io.ReadWriteCloser, spec Spec) (Control, error) {
	r := &remoteControl{conn: conn, in: json.NewDecoder(conn), out: json.NewEncoder(conn)}
	return r, r.out.Encode(spec)
}

type remoteControl struct {
	mu   sync.Mutex
	conn io.Closer
	in   *json.Decoder
	out  *json.Encoder
}

func (r *remoteControl) Step(ctx context.Context, request StepRequest) (StepResult, error) {
	reply, err := r.call(ctx, remoteCall{Step: &request})
	return reply.Result, err
}

func (r *remoteControl) Edit(ctx context.Context, edit Edit) error {
	_, err := r.call(ctx, remoteCall{Edit: &edit})
	return err
}

func (r *remoteControl) Inspect(ctx context.Context) (Snapshot, error) {
	reply, err := r.call(ctx, remoteCall{})
	return reply.Snapshot, err
}

func (r *remoteControl) call(ctx context.Context, call remoteCall) (reply remoteReply, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ctx.Err() != nil {
		return reply, context.Cause(ctx)
	}
	defer context.AfterFunc(ctx, func() { _ = r.conn.Close() })()
	if err = r.out.Encode(call); err == nil {
		err = r.in.Decode(&reply)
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
