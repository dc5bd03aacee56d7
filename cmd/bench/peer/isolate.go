package peer

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"
)

// Isolate re-executes the program in a network namespace that has only loopback, so call it first. It returns nil
// inside such a namespace, and an error if none can be created.
func Isolate() error {
	if isIsolated() {
		return nil
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	flags := []string{"--net"}
	if os.Geteuid() != 0 {
		flags = append(flags, "--map-root-user")
	}
	flags = append(flags, "sh", "-c", `PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"`, "sh")
	probe := exec.Command("unshare", append(flags, "true")...)
	if output, err := probe.CombinedOutput(); err != nil {
		return fmt.Errorf("creating a network namespace, which needs Linux, unshare and ip: %w %s", err, output)
	}
	return syscall.Exec(
		probe.Path,
		slices.Concat([]string{"unshare"}, flags, []string{program}, os.Args[1:]),
		os.Environ(),
	)
}

func isIsolated() bool {
	interfaces, err := net.Interfaces()
	return err == nil && !slices.ContainsFunc(interfaces, func(i net.Interface) bool {
		return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp
	})
}
