package playbooks

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"azure_rm_vm/cmd/bench/peer"
	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

var codeBlockPattern = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")

// listCodeBlocks returns the fenced code blocks of page that are in one of languages.
func listCodeBlocks(page string, languages ...string) (found []string) {
	for _, match := range codeBlockPattern.FindAllStringSubmatch(page, -1) {
		if slices.Contains(languages, match[1]) {
			found = append(found, match[2])
		}
	}
	return found
}

// blockRunners maps the first key of a YAML block that is not a task list to the function that runs it.
var blockRunners = map[string]func(f fixture, block string){
	"module_defaults": playDefaults,
	"jobs":            runGitHubJob,
	"steps":           runPipelineSteps,
	"plugin":          listDocumentedInventory,
	"- id":            loadSeed,
}

// The other pages in docs/modules repeat example playbooks that TestPlaybooksConverge runs.
const vmReferencePage = "docs/modules/azure_rm_vm.md"

func TestDocumentedExamplesRun(t *testing.T) {
	t.Parallel()
	pages := []string{"README.md", vmReferencePage}
	for _, name := range listFiles(t, "docs") {
		if !strings.HasPrefix(name, "modules/") {
			pages = append(pages, "docs/"+name)
		}
	}
	for _, page := range pages {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			var tasks string
			for _, block := range listCodeBlocks(readProjectFile(t, page), "yaml", "yml") {
				switch key, _, _ := strings.Cut(block, ":"); {
				case key == "- name":
					tasks += block
				case blockRunners[key] != nil:
					blockRunners[key](newFixture(t), block)
				default:
					t.Errorf("no test runs this kind of block; add it to blockRunners:\n%s", block)
				}
			}
			if tasks != "" {
				playTasks(newFixture(t), page, tasks)
			}
		})
	}
}

// playTasks plays a page's tasks in order. Each azure_rm_vm task runs twice, and the second must change nothing.
func playTasks(f fixture, page, tasksYAML string) {
	f.Configure(func(settings *armsim.Settings) { settings.NewSubscription = true })
	var tasks, tasksWithReruns []map[string]any
	f.RequireNoError(yaml.Unmarshal([]byte(tasksYAML), &tasks))
	for _, task := range tasks {
		tasksWithReruns = append(tasksWithReruns, task)
		if task["azure_rm_vm"] != nil || task["azure_go.compute.azure_rm_vm"] != nil {
			rerunTask := maps.Clone(task)
			rerunTask["name"], rerunTask["register"], rerunTask["failed_when"] = "Rerun", "rerun",
				"rerun is failed or rerun is changed"
			tasksWithReruns = append(tasksWithReruns, rerunTask)
		}
	}
	play := map[string]any{"tasks": tasksWithReruns}
	if page == vmReferencePage {
		var plays []struct{ Vars map[string]any }
		f.RequireNoError(yaml.Unmarshal([]byte(readProjectFile(f.t, "playbooks/examples/azure_rm_vm.yml")), &plays))
		play["vars"] = plays[0].Vars
	}
	if strings.Contains(tasksYAML, "azure_go.compute.") {
		f.installCollection()
	}

	run := f.RequirePlaybookSuccess(f.writePlaybook(play))

	if run.WriteCount == 0 {
		f.t.Errorf("the tasks sent no write:\n%s", run.Output)
	}
	for _, outputBlock := range listCodeBlocks(readProjectFile(f.t, page), "text") {
		if strings.HasPrefix(outputBlock, `"msg"`) {
			assert.Contains(f.t, strings.Join(strings.Fields(run.Output), " "),
				strings.Join(strings.Fields(outputBlock), " "))
		}
	}
}

// installCollection creates the layout of the collection's tarball. tests/packaging tests the tarball itself.
func (f fixture) installCollection() {
	f.RequireNoError(peer.InstallCollection(filepath.Join(f.Home, ".ansible/collections"), projectRoot, harness.Binary))
}

func playDefaults(f fixture, block string) {
	f.installCollection()
	var play map[string]any
	f.RequireNoError(yaml.Unmarshal([]byte(block+"tasks: [azure_go.compute.azure_rm_vm_info: {}]"), &play))
	// This source has no credentials, so the task succeeds only if the block's auth_source overrides it.
	f.Variables = append(f.Variables, "ANSIBLE_AZURE_AUTH_SOURCE=credential_file")

	assert.Contains(f.t, f.RequirePlaybookSuccess(f.writePlaybook(play), "-v").Output, `"auth_source": "env"`)
}

func loadSeed(f fixture, block string) {
	f.RequireNoError(f.Load(f.WriteFile("seed.yml", block)))
	if len(f.IDs()) == 0 {
		f.t.Errorf("this seed created no resource:\n%s", block)
	}
}

// A pipelineStep is a step of GitHub Actions or Azure Pipelines.
type pipelineStep struct {
	Run, Task string
	Inputs    map[string]string
	Env       map[string]string
}

func runGitHubJob(f fixture, block string) {
	var workflow struct {
		Jobs map[string]struct {
			Permissions map[string]string
			Steps       []pipelineStep
		}
	}
	f.RequireNoError(yaml.Unmarshal([]byte(block), &workflow))
	job := workflow.Jobs["deploy"]
	f.AssertEqual("the permission that gives a job its token URL", job.Permissions["id-token"], "write")
	last := job.Steps[len(job.Steps)-1]
	runStep(f, last.Run, last.Env, f.GitHubEnv()...)
}

func runPipelineSteps(f fixture, block string) {
	var pipeline struct{ Steps []pipelineStep }
	f.RequireNoError(yaml.Unmarshal([]byte(block), &pipeline))
	last := pipeline.Steps[len(pipeline.Steps)-1]
	f.AssertEqual("the task that names the service connection", last.Task, "AzureCLI@2")
	// A job has its access token only where the step maps it.
	platformVariables := slices.DeleteFunc(f.PipelinesEnv(), func(pair string) bool {
		return last.Env["SYSTEM_ACCESSTOKEN"] == "" && strings.HasPrefix(pair, "SYSTEM_ACCESSTOKEN=")
	})
	runStep(f, last.Inputs["inlineScript"], last.Env,
		append(platformVariables, "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID=connection")...)
}

// runStep runs a CI step's script with no secret, and with only those Azure variables that the step sets.
func runStep(f fixture, script string, env map[string]string, platformVariables ...string) {
	f.AddPrincipal(armsim.Principal{ClientID: armsim.ClientID, FederatedTokens: []string{armsim.PipelineToken}})
	f.Variables = append(f.Variables, append(platformVariables, "AZURE_SECRET=")...)
	for _, name := range []string{"AZURE_SUBSCRIPTION_ID", "AZURE_TENANT", "AZURE_CLIENT_ID"} {
		if env[name] == "" {
			f.Variables = append(f.Variables, name+"=")
		}
	}
	f.WriteFile("site.yml", readProjectFile(f.t, "playbooks/demo/create.yml"))

	f.runShell(script)

	f.AssertEqual("VMs", f.listResourceNames("virtualMachines"), []string{"web1"})
}

func (f fixture) runShell(script string) string {
	f.t.Helper()
	output, err := f.NewCommand("sh", "-ec", script).CombinedOutput()
	if err != nil {
		f.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func TestDocumentedSimulatorCommandRuns(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.buildCommand("armsim")
	f.CreateSymlink("playbooks", filepath.Join(projectRoot, "playbooks"))
	scripts := listCodeBlocks(readProjectFile(t, "docs/troubleshooting.md"), "sh")
	index := slices.IndexFunc(scripts, func(script string) bool { return strings.HasPrefix(script, "make build") })
	_, remainingScript, _ := strings.Cut(scripts[index], "\n")

	output := f.runShell(remainingScript)

	assert.Contains(f.t, output, `+        "env": "production"`, `"10.1.1.4"`, `"10.1.1.5"`, `"10.1.1.6"`)
	f.AssertEqual("requests to the simulator in the inherited environment", len(f.Requests()), 0)
}
