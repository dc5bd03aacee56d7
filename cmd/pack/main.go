// Command pack writes the collection's tarball and SHA256SUMS in the directory of the binaries that `make dist` built.
//
// `ansible-galaxy collection build` records times and directory order, so it never produces the same bytes twice.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// includePatterns match the files that the tarball contains in addition to the binaries.
var includePatterns = []string{
	"*.md", "LICENSE", "docs/*.md", "docs/modules/*.md", "meta/runtime.yml",
	"plugins/action/run_binary.py", "plugins/inventory/*.py", "plugins/modules/*.py", "plugins/plugin_utils/*.py",
}

// An archiveFile is one member of the tarball.
type archiveFile struct {
	name string
	data []byte
	mode int64
}

func main() {
	repository := flag.String("repository", "", "the `URL` of the source repository, which Galaxy requires")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() < 2 {
		log.Fatal("usage, from the root of the checkout: pack [-repository URL] DIRECTORY BINARY...")
	}
	if err := writeRelease(os.DirFS("."), *repository, flag.Arg(0), flag.Args()[1:]); err != nil {
		log.Fatal("pack: ", err)
	}
}

// setRepository adds the URL repository, which is published with the tarball, to the collection_info info.
func setRepository(info map[string]any, repository string) error {
	if repository == "" {
		if info["repository"] == nil {
			log.Print("pack: to publish the tarball on Galaxy, run `make dist REPOSITORY_URL=https://...`")
		}
		return nil
	}
	parsed, err := url.Parse(repository)
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" || parsed.Host == "" || parsed.User != nil {
		return errors.New("REPOSITORY_URL must be an HTTP or HTTPS URL without credentials")
	}
	info["repository"] = repository
	return nil
}

// writeRelease writes the tarball and SHA256SUMS to directory, which contains the files named in binaries.
func writeRelease(checkout fs.FS, repository, directory string, binaries []string) error {
	info, err := readCollectionInfo(checkout)
	if err != nil {
		return err
	}
	if err := setRepository(info, repository); err != nil {
		return err
	}
	files, err := readIncludedFiles(checkout)
	if err != nil {
		return err
	}
	var checksums strings.Builder
	for _, name := range binaries {
		data, err := os.ReadFile(filepath.Join(directory, name))
		if err != nil {
			return err
		}
		files = append(files, archiveFile{"bin/" + name, data, 0o755})
		fmt.Fprintf(&checksums, "%s  %s\n", computeChecksum(data), name)
	}
	tarball, err := buildArchive(info, files)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%s-%s-%s.tar.gz", info["namespace"], info["name"], info["version"])
	if err := os.WriteFile(filepath.Join(directory, name), tarball, 0o644); err != nil {
		return err
	}
	fmt.Fprintf(&checksums, "%s  %s\n", computeChecksum(tarball), name)
	return os.WriteFile(filepath.Join(directory, "SHA256SUMS"), []byte(checksums.String()), 0o644)
}

func readIncludedFiles(checkout fs.FS) ([]archiveFile, error) {
	var files []archiveFile
	for _, pattern := range includePatterns {
		names, err := fs.Glob(checkout, pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			data, err := fs.ReadFile(checkout, name)
			if err != nil {
				return nil, err
			}
			files = append(files, archiveFile{name, data, 0o644})
		}
	}
	return files, nil
}

func computeChecksum(data []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(data))
}
