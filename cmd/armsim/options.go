package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"azure_rm_vm/internal/armsim"
)

const usage = `Usage: armsim [flags] -- COMMAND [ARGUMENT...]

Runs COMMAND against a simulated Azure cloud that ends with it, and exits with its code.
Azure credentials and proxy settings are removed from its environment. A task that names
its own credentials, profile or cloud can still reach a real subscription.

`

const failUsage = "fail the requests that `KEY=VALUE,...` selects; repeatable. Keys: path (the end of the URL path), " +
	"method (default: any write), code, status (default 409), times (default: always), " +
	"stage (request, or operation to fail after Azure accepts it)"

type options struct {
	groups, seedFiles     []string
	faults                []faultOption
	latency               time.Duration
	speed                 float64
	throttle, logRequests bool
	command               []string
}

type faultOption struct {
	armsim.Fault
	flagValue string
}

// parseOptions parses arguments, and prints an error with the usage to stderr.
func parseOptions(arguments []string, stderr io.Writer) (options, error) {
	var opts options
	appendTo := func(list *[]string) func(string) error {
		return func(value string) error {
			*list = append(*list, value)
			return nil
		}
	}
	flags := flag.NewFlagSet("armsim", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		_, _ = io.WriteString(stderr, usage)
		flags.PrintDefaults()
	}
	flags.Func(
		"group",
		"create the resource group `NAME[:LOCATION]`, by default in "+armsim.DefaultRegion+"; repeatable",
		appendTo(&opts.groups),
	)
	flags.Func("seed", "load the resources, sizes, images and guests of the JSON or YAML list in `FILE`; repeatable",
		appendTo(&opts.seedFiles))
	flags.Func("fail", failUsage, func(value string) error {
		fault, err := parseFault(value)
		opts.faults = append(opts.faults, faultOption{fault, value})
		return err
	})
	flags.DurationVar(&opts.latency, "latency", 0, "delay every request by this `duration`, such as 100ms")
	flags.Float64Var(&opts.speed, "speed", 0,
		"let operations take as long as on Azure, divided by this `factor`; by default they end at once")
	flags.BoolVar(&opts.throttle, "throttle", false, "enforce Azure's request limits")
	flags.BoolVar(&opts.logRequests, "log", false, "print each request and its status to standard error")
	if err := flags.Parse(arguments); err != nil {
		return opts, err
	}
	opts.command = flags.Args()
	if len(opts.command) == 0 {
		flags.Usage()
		return opts, errors.New("no command")
	}
	return opts, nil
}

// parseFault returns the fault that flagValue, a comma-separated list of KEY=VALUE, describes.
func parseFault(flagValue string) (armsim.Fault, error) {
	fault := armsim.Fault{
		Times: armsim.Always, Status: http.StatusConflict, Code: "SimulatedFailure", When: armsim.Request.IsWrite,
		Message: "armsim failed this request because of --fail.",
	}
	for pair := range strings.SplitSeq(flagValue, ",") {
		key, value, _ := strings.Cut(pair, "=")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		number, _ := strconv.Atoi(value) // 0 is invalid for every key
		switch {
		case key == "path" && value != "":
			fault.Path = value + "$"
		case key == "method" && slices.Contains([]string{"GET", "PUT", "PATCH", "POST", "DELETE"}, strings.ToUpper(value)):
			fault.Method, fault.When = strings.ToUpper(value),
				func(request armsim.Request) bool { return !request.SignIn }
		case key == "code" && value != "":
			fault.Code = value
		case key == "status" && number >= 400 && number <= 599:
			fault.Status = number
		case key == "times" && number > 0:
			fault.Times = number
		case key == "stage" && strings.EqualFold(value, "request"):
			fault.Kind = armsim.Reject
		case key == "stage" && strings.EqualFold(value, "operation"):
			fault.Kind = armsim.FailOperation
		default:
			return fault, fmt.Errorf("%q is none of path=SUFFIX, method=GET|PUT|PATCH|POST|DELETE, code=CODE, "+
				"status=400..599, times=1.. and stage=request|operation", pair)
		}
	}
	return fault, nil
}

func (o options) applySettings(settings *armsim.Settings) {
	settings.Latency, settings.Throttle = o.latency, o.throttle
	if o.speed > 0 {
		settings.Timings, settings.TimeScale = armsim.RecordedTimings(), o.speed
	}
}
