package azure

import (
	"errors"
	"fmt"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/azure/auth"
	"azure_rm_vm/internal/azure/transport"
)

const latestProfile = "latest"

// Options declares the connection options, which Connect reads from Settings.Values.
func Options() []args.Spec {
	return append(auth.Options(),
		args.Spec{Name: "api_profile", Default: latestProfile,
			Choices: []string{latestProfile, "2019-03-01-hybrid", "2018-03-01-hybrid", "2017-03-09-profile"},
			Help: "Ignored, with a warning for a hybrid profile. " +
				"The module uses the newest API versions that the cloud serves."},
		args.Spec{Name: "log_mode",
			Help: "With file, every request and response is appended to log_path with its body, secrets removed."},
		args.Spec{Name: "log_path", Type: args.Path,
			Help: "File for log_mode file, which gets mode 0600. " +
				"It contains a line of JSON for each request and each response."},
	)
}

// warnIgnoredOptions returns warnings for the values that, as in the Python module, are accepted and ignored.
func warnIgnoredOptions(values args.Values) (warnings []string) {
	if profile := values.GetString("api_profile"); profile != "" && profile != latestProfile {
		warnings = append(warnings, fmt.Sprintf("api_profile %s has no effect: the module uses the API versions that "+
			"the cloud serves. Remove it.", profile))
	}
	if !logsToFile(values) && (values.Has("log_mode") || values.Has("log_path")) {
		warnings = append(warnings, "Nothing is logged unless log_mode is file and log_path names the file.")
	}
	return warnings
}

func logsToFile(values args.Values) bool {
	return strings.EqualFold(values.GetString("log_mode"), "file")
}

// openLog opens the wire log, or returns nil if settings do not enable it.
func openLog(settings Settings) (*transport.Log, error) {
	if !logsToFile(settings.Values) {
		return nil, nil
	}
	if !settings.Values.Has("log_path") {
		return nil, errors.New("log_mode is file, but there is no log_path. Set it to the file to write")
	}
	log, err := transport.OpenLog(settings.Values.GetString("log_path"), settings.Mask)
	if err != nil {
		return nil, fmt.Errorf("cannot write to log_path: %w. Set it to a writable file in an existing directory", err)
	}
	return log, nil
}
