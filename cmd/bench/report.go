package main

import (
	"fmt"
	"math"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

type column struct {
	header string
	cell   func(r row, l rowResult) string
}

const unknown = "-"

var (
	workColumn    = column{"Work", func(r row, _ rowResult) string { return r.title }}
	latencyColumn = column{"Latency",
		func(_ row, l rowResult) string { return fmt.Sprint(l.latency.Milliseconds(), " ms") }}

	timeColumns = []column{newOursColumn("Ours", formatSeconds), newBaselineColumn("Python", formatSeconds),
		{"Speedup", formatRatio}}
	costColumns = []column{newPairColumn("ARM requests", formatRequests),
		newPairColumn("Token requests", formatTokenRequests), newPairColumn("Peak MB", formatMegabytes)}

	targetColumns = slices.Concat(
		[]column{workColumn},
		timeColumns,
		[]column{{"Target", formatTarget}},
		costColumns,
	)
	comparisonColumns = slices.Concat([]column{workColumn, latencyColumn}, timeColumns, costColumns)
	scaleColumns      = []column{
		workColumn, latencyColumn, newOursColumn("Through Ansible", formatSeconds),
		newBaselineColumn("Binary alone", formatSeconds),
		newBaselineColumn("ARM requests", formatRequests), newBaselineColumn("Round trips", formatRoundTrips),
		newBaselineColumn("Peak MB", formatMegabytes),
	}
)

func formatSeconds(f *measurements) string       { return formatBound(f, f.seconds) + " s" }
func formatRequests(f *measurements) string      { return formatNumber(f.requests, 2) }
func formatTokenRequests(f *measurements) string { return formatNumber(f.tokenRequests, 2) }
func formatRoundTrips(f *measurements) string    { return formatNumber(f.roundTrips, 2) }

func formatMegabytes(f *measurements) string {
	if f.megabytes == 0 {
		return unknown
	}
	return formatNumber(f.megabytes, 2)
}

func formatRatio(_ row, l rowResult) string {
	if l.baseline == nil {
		return unknown
	}
	return formatBound(l.baseline, l.baseline.seconds/l.ours.seconds)
}

// formatBound formats value, which derives from the time in f, and marks it if that is a lower bound.
func formatBound(f *measurements, value float64) string {
	if f.isLowerBound {
		return "over " + formatNumber(value, 3)
	}
	return formatNumber(value, 3)
}

func formatTarget(r row, l rowResult) string {
	if r.target == 0 {
		return unknown
	}
	if l.baseline != nil && l.baseline.seconds < l.ours.seconds*float64(r.target) {
		return fmt.Sprint(r.target, ", **missed**")
	}
	return strconv.Itoa(r.target)
}

// formatNumber rounds value to digits significant digits, but never rounds its integer part.
func formatNumber(value float64, digits int) string {
	if value >= math.Pow10(digits) {
		return fmt.Sprintf("%.0f", value)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func formatOptional(f *measurements, format func(*measurements) string) string {
	if f == nil {
		return unknown
	}
	return format(f)
}

func newOursColumn(header string, format func(*measurements) string) column {
	return column{header, func(_ row, l rowResult) string { return formatOptional(l.ours, format) }}
}

func newBaselineColumn(header string, format func(*measurements) string) column {
	return column{header, func(_ row, l rowResult) string { return formatOptional(l.baseline, format) }}
}

func newPairColumn(header string, format func(*measurements) string) column {
	return column{header + ", ours / Python", func(_ row, l rowResult) string {
		return formatOptional(l.ours, format) + " / " + formatOptional(l.baseline, format)
	}}
}

func (t table) printHeader() {
	var heads []string
	for _, c := range t.columns {
		heads = append(heads, c.header)
	}
	fmt.Printf("\n### %s\n\n", t.title)
	printCells(heads...)
	printCells(append([]string{"---"}, slices.Repeat([]string{"---:"}, len(heads)-1)...)...)
}

func (t table) formatCells(r row, l rowResult) (cells []string) {
	for _, c := range t.columns {
		cells = append(cells, c.cell(r, l))
	}
	return cells
}

func printCells(cells ...string) { fmt.Println("|", strings.Join(cells, " | "), "|") }

func (b *bench) printEnvironment() error {
	output, err := exec.Command(b.ansible.Playbook, "--version").Output()
	if err != nil {
		return fmt.Errorf("%w. Put Ansible on PATH, or name its ansible-playbook in PEER_ANSIBLE", err)
	}
	version, _, _ := strings.Cut(string(output), "\n")
	against := "without the Python module"
	if b.collection != "" {
		against = "against azure.azcollection " + b.collection
	}
	fmt.Printf("Measured on %d cores (%s/%s) with `%s`, %s.\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, version,
		against)
	return nil
}
