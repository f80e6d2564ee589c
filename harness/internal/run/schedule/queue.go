package schedule

import (
	"cmp"
	"time"
)

// task is one key of one actor. It is queued at most once.
type task struct {
	actor *Actor
	key   string

	due time.Duration
	// lot orders simultaneous tasks in a seeded run.
	lot uint64
	// index is the place in the queue, or -1.
	index int

	// startedIn is the epoch in which the present attempt began.
	startedIn uint64
	continues bool
	dormant   bool
	backOff   time.Duration
}

func (t *task) String() string {
	if t.key == "" {
		return t.actor.Name
	}
	return t.actor.Name + " (" + t.key + ")"
}

func compare(a, b *task) int {
	return cmp.Or(
		cmp.Compare(a.due, b.due),
		cmp.Compare(a.lot, b.lot),
		cmp.Compare(a.actor.rank, b.actor.rank),
		cmp.Compare(a.key, b.key),
	)
}

// queue implements heap.Interface.
type queue []*task

func (q queue) Len() int { return len(q) }

func (q queue) Less(i, j int) bool { return compare(q[i], q[j]) < 0 }

func (q queue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].index, q[j].index = i, j
}

func (q *queue) Push(x any) {
	t, _ := x.(*task)
	t.index = len(*q)
	*q = append(*q, t)
}

func (q *queue) Pop() any {
	last := len(*q) - 1
	t := (*q)[last]
	t.index = -1
	*q = (*q)[:last]
	return t
}
