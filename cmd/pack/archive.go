package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	"go.yaml.in/yaml/v3"
)

// modificationTime is the time of every member, so that the tarball depends on its contents alone.
var modificationTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// A fileEntry describes a file or a directory in Galaxy's FILES.json.
type fileEntry struct {
	Name         string `json:"name"`
	Type         string `json:"ftype"`
	ChecksumType any    `json:"chksum_type"` // null for a directory
	Checksum     any    `json:"chksum_sha256"`
	Format       int    `json:"format"`
}

func (f archiveFile) buildEntry() fileEntry {
	return fileEntry{Name: f.name, Type: "file", ChecksumType: "sha256", Checksum: computeChecksum(f.data), Format: 1}
}

// readCollectionInfo returns the manifest's collection_info, from galaxy.yml in checkout.
func readCollectionInfo(checkout fs.FS) (map[string]any, error) {
	data, err := fs.ReadFile(checkout, "galaxy.yml")
	if err != nil {
		return nil, err
	}
	info := map[string]any{"dependencies": map[string]any{}}
	if err := yaml.Unmarshal(data, &info); err != nil {
		return nil, fmt.Errorf("galaxy.yml: %w", err)
	}
	delete(info, "build_ignore")
	return info, nil
}

// buildArchive returns the tarball of files. MANIFEST.json has info and the checksum of FILES.json, which has
// the checksums of files.
func buildArchive(info map[string]any, files []archiveFile) ([]byte, error) {
	var entries []fileEntry
	directories := listDirectories(files)
	for _, directory := range append([]string{"."}, directories...) {
		entries = append(entries, fileEntry{Name: directory, Type: "dir", Format: 1})
	}
	for _, f := range files {
		entries = append(entries, f.buildEntry())
	}
	index, err := encodeJSONFile("FILES.json", map[string]any{"files": entries, "format": 1})
	if err != nil {
		return nil, err
	}
	manifest, err := encodeJSONFile("MANIFEST.json",
		map[string]any{"collection_info": info, "file_manifest_file": index.buildEntry(), "format": 1})
	if err != nil {
		return nil, err
	}
	return compressFiles(directories, append([]archiveFile{manifest, index}, files...))
}

// listDirectories returns the directories of files, parents first.
func listDirectories(files []archiveFile) []string {
	var names []string
	seen := map[string]bool{".": true}
	var add func(string)
	add = func(name string) {
		if !seen[name] {
			seen[name] = true
			add(path.Dir(name))
			names = append(names, name)
		}
	}
	for _, f := range files {
		add(path.Dir(f.name))
	}
	return names
}

func encodeJSONFile(name string, value any) (archiveFile, error) {
	data, err := json.MarshalIndent(value, "", " ")
	return archiveFile{name, data, 0o644}, err
}

func compressFiles(directories []string, files []archiveFile) ([]byte, error) {
	var out bytes.Buffer
	gzipWriter := gzip.NewWriter(&out)
	tarWriter := tar.NewWriter(gzipWriter)
	for _, name := range directories {
		header := tar.Header{Typeflag: tar.TypeDir, Name: name, Mode: 0o755, ModTime: modificationTime}
		if err := tarWriter.WriteHeader(&header); err != nil {
			return nil, err
		}
	}
	for _, f := range files {
		header := tar.Header{Name: f.name, Size: int64(len(f.data)), Mode: f.mode, ModTime: modificationTime}
		if err := tarWriter.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := tarWriter.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(tarWriter.Close(), gzipWriter.Close())
	return out.Bytes(), err
}
