package host

import (
	"fmt"
	"slices"
	"time"
)

// Logf writes to the journal.
func (h *Host) Logf(format string, args ...any) {
	h.journal = append(h.journal, fmt.Sprintf(format, args...))
}

// LogErrorf writes an error to the journal.
func (h *Host) LogErrorf(format string, args ...any) {
	h.errorLines = append(h.errorLines, len(h.journal))
	h.Logf(format, args...)
}

// flushJournal stores and returns what the running step has logged.
func (h *Host) flushJournal() []string {
	lines := h.journal
	h.journal = nil
	var text []byte
	for _, line := range lines {
		text = h.now.UTC().AppendFormat(text, time.RFC3339)
		text = append(append(append(text, ' '), line...), '\n')
	}
	if text != nil {
		h.disk.noteFault(h.disk.Append(journalPath, text))
	}
	return lines
}

// Journal returns the log of all boots.
func (h *Host) Journal() string {
	file, _ := h.ReadFile(journalPath)
	return string(file.Contents)
}

// AddRecord writes an entry with fields to the journal, where later boots find it.
func (h *Host) AddRecord(fields map[string]string) {
	h.state.Records = append(h.state.Records, fields)
	h.saveState()
}

// Records returns the entries with this MESSAGE_ID, oldest first.
func (h *Host) Records(messageID string) []map[string]string {
	return slices.DeleteFunc(slices.Clone(h.state.Records), func(fields map[string]string) bool { return fields["MESSAGE_ID"] != messageID })
}

// FinalizeError returns why the previous boot lost its staged deployment, if it did.
func (h *Host) FinalizeError() string { return h.state.FinalizeErrors[h.state.Boots-1] }
