package shim

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"github.com/godbus/dbus/v5"

	"github.com/mcosim/mcosim/fakenode/internal/host"
)

// BusSocket is where systemd takes D-Bus calls from root.
const BusSocket = "/run/systemd/private"

// unitFile is an entry of ListUnitFiles.
type unitFile struct{ Path, State string }

// loadedUnit is an entry of ListUnits.
type loadedUnit struct {
	Name, Description, LoadState, ActiveState, SubState, Followed string

	Path    dbus.ObjectPath
	JobID   uint32
	JobType string
	JobPath dbus.ObjectPath
}

// ServeBus plays systemd on one connection, until that ends. It locks the host for each call.
// The D-Bus library has no server, so only the messages are its work. An error wraps host.ErrUnsupported.
func ServeBus(m Machine, conn io.ReadWriter) error {
	in := bufio.NewReader(conn)
	if !authenticate(in, conn) {
		return nil
	}
	for {
		call, err := dbus.DecodeMessage(in)
		if err != nil {
			return nil //nolint:nilerr // the daemon has hung up
		}
		reply := &dbus.Message{Type: dbus.TypeMethodReply, Headers: map[dbus.HeaderField]dbus.Variant{
			dbus.FieldReplySerial: dbus.MakeVariant(call.Serial()),
		}}
		switch member := call.Headers[dbus.FieldMember].Value(); member {
		case "AddMatch":
		case "ListUnitFiles":
			reply.Body = []any{listUnitFiles(m)}
		case "ListUnits":
			reply.Body = []any{listUnits(m)}
		default:
			return fmt.Errorf("%w: no shim knows the D-Bus call %v", host.ErrUnsupported, member)
		}
		if reply.Body != nil {
			reply.Headers[dbus.FieldSignature] = dbus.MakeVariant(dbus.SignatureOf(reply.Body...))
		}
		_ = reply.EncodeTo(conn, binary.LittleEndian) // the next read tells if the daemon is gone
	}
}

// authenticate accepts anyone: only the daemon can reach the socket.
func authenticate(in *bufio.Reader, out io.Writer) bool {
	for {
		line, err := in.ReadString('\n')
		answer := "REJECTED EXTERNAL"
		switch line = strings.Trim(line, "\x00\r\n"); {
		case err != nil || line == "BEGIN":
			return err == nil
		case strings.HasPrefix(line, "AUTH EXTERNAL"):
			answer = "OK " + strings.Repeat("0", 32)
		case line == "NEGOTIATE_UNIX_FD":
			answer = "AGREE_UNIX_FD"
		}
		fmt.Fprint(out, answer, "\r\n")
	}
}

func listUnitFiles(m Machine) []unitFile {
	m.Lock()
	defer m.Unlock()
	m.Logf("D-Bus ListUnitFiles")
	files := []unitFile{}
	units := m.Units()
	for _, unit := range units.Names() {
		files = append(files, unitFile{units.Path(unit), string(units.State(unit))})
	}
	return files
}

// listUnits gives the active units. Systemd does not load a unit merely because it has a file.
func listUnits(m Machine) (loaded []loadedUnit) {
	m.Lock()
	defer m.Unlock()
	m.Logf("D-Bus ListUnits")
	for _, unit := range m.Units().Names() {
		if m.Active(unit) {
			loaded = append(loaded, loadedUnit{Name: unit, LoadState: "loaded", ActiveState: "active", Path: "/", JobPath: "/"})
		}
	}
	return loaded
}
