package upstream

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"

	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/reexec"
)

const (
	// relayName is the name under which this executable is the first process of a sandbox.
	relayName = "mcosim-relay"
	// outboundDir has a socket for each port of the host that the sandbox may reach.
	outboundDir = "outbound"
	// inboundSocket leads to serverPort in the sandbox. Only the owner of the folder can open it.
	inboundSocket = "inbound"
	serverPort    = "22624"
)

func init() { reexec.Handle(relayName, relay) }

// relay runs a command, and joins its network to the sockets in the workspace.
func relay(command []string) int {
	_ = os.Remove(inboundSocket) // that of a program before its restart
	inbound, err := net.Listen("unix", inboundSocket)
	if err = cmp.Or(err, loopback.Relay(outboundDir)); err == nil {
		go loopback.Forward(inbound, func() (net.Conn, error) { return net.Dial("tcp", "127.0.0.1:"+serverPort) })
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if err = cmd.Run(); cmd.ProcessState != nil && cmd.ProcessState.Exited() {
			return cmd.ProcessState.ExitCode()
		}
	}
	fmt.Fprintln(os.Stderr, err)
	return 1
}
