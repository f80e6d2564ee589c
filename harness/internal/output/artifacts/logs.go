package artifacts

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/internal/mco"
)

// addMachines adds each machine's state, its daemon's pod and, as a must-gather
// does for a degraded node, the config that it was served.
func (t tree) addMachines(state record.State) error {
	degraded := map[string]bool{}
	for _, node := range mco.All[*corev1.Node](state.Objects) {
		degraded[node.Name] = node.Annotations[mco.State] == mco.StateDegraded
	}
	for _, machine := range state.Machines {
		t.printf(machinesFile, "%s\n  pool     %s\n  reboots  %v\n  OS       %s\n  cmdline  %s\n",
			machine.Name, machine.Pool, machine.Reboots, machine.OSImage, strings.Join(machine.Cmdline, " "))

		pod := &corev1.Pod{Spec: corev1.PodSpec{NodeName: machine.Name, Containers: []corev1.Container{{Name: mco.DaemonName}}}}
		pod.Namespace, pod.Name = mco.Namespace, daemonPod(machine.Name)
		if err := t.addDocument(path.Join(podFolder(pod.Name), pod.Name+".yaml"), masked(pod)); err != nil {
			return err
		}
		var served mcfgv1.MachineConfig
		if !degraded[machine.Name] || json.Unmarshal(machine.Files[mco.ServedConfigPath].Contents, &served) != nil {
			continue // a scenario may have removed or spoilt the file, and old releases lack it
		}
		data, err := json.MarshalIndent(masked(&served), "", "    ")
		if err != nil {
			return fmt.Errorf("encoding the config of %s: %w", machine.Name, err)
		}
		t[path.Join(onDisk, fileName(machine.Name), path.Base(mco.ServedConfigPath))] = data
	}
	return nil
}

// addTimeline adds the whole timeline, and each log where its real counterpart would be.
func (t tree) addTimeline(r *record.Record) {
	// An empty path is no log. Any actor that is not listed is part of the controller.
	logs := map[string]string{
		record.ActorScenario: "", record.ActorInstaller: "", record.ActorOutside: "", mco.NetworkOperator: "",
		record.ActorBootstrap: path.Join(bootstrapHost, "containers", "machine-config-controller.log"),
		record.ActorServer:    podLog("machine-config-server", "machine-config-server"),
		mco.Operator:          podLog("machine-config-operator", "machine-config-operator"),
	}
	for _, machine := range r.Final.Machines {
		logs[machine.Name] = podLog(daemonPod(machine.Name), mco.DaemonName)
	}
	for _, entry := range r.Timeline {
		at := clock(entry.At)
		times := at
		if entry.Real > 0 {
			times += fmt.Sprintf(" %6.1fs", entry.Real.Seconds())
		}
		t.printf(timelineFile, "%s  %-18s %-6s  %s\n", times, entry.Actor, entry.Type, entry.Message)
		log, known := logs[entry.Actor]
		if !known {
			log = podLog("machine-config-controller", "machine-config-controller")
		}
		if entry.Type == record.Log && log != "" {
			t.printf(log, "%s %s\n", at, entry.Message)
		}
	}
}

// clock spells virtual time since the install began.
func clock(at time.Duration) string {
	return fmt.Sprintf("%02d:%02d:%06.3f", int(at.Hours()), int(at.Minutes())%60, (at % time.Minute).Seconds())
}

func daemonPod(machine string) string { return mco.DaemonName + "-" + fileName(machine) }

func podFolder(pod string) string { return path.Join(namespaces, mco.Namespace, "pods", pod) }

func podLog(pod, container string) string {
	return path.Join(podFolder(pod), container, container, "logs", "current.log")
}
