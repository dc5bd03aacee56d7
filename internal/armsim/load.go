package armsim

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A seedEntry is one item of a seed file: a resource with ID and Body, or one of the other fields.
type seedEntry struct {
	ID    string
	Body  Object
	Size  *Size
	Image *Image
	Guest *Guest
}

// Size is a VM size that is missing from the catalog.
type Size struct {
	Name string
	// Like names the size whose hardware and capabilities it has.
	Like string
	// Cores and MaxDataDisks default to those of Like.
	Cores        int
	MaxDataDisks int `yaml:"max_data_disks"`
}

// AddSize adds size to the catalog of every region.
func (s *Server) AddSize(size Size) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	added, found := s.sizes[toKey(size.Like)]
	switch {
	case size.Name == "":
		return errors.New("size: name is required")
	case !found:
		return fmt.Errorf("size %s: like: %q is unknown; name a similar size, such as Standard_D4s_v5", size.Name,
			size.Like)
	}
	added.name, added.cores = size.Name, cmp.Or(size.Cores, added.cores)
	added.maxDisks = cmp.Or(size.MaxDataDisks, added.maxDisks)
	s.sizes[toKey(size.Name)] = added
	return nil
}

// Load applies each entry of the JSON or YAML list in file, in order: {id, body}, {size}, {image} or {guest}.
// IDs may start at /resourceGroups/, also inside a body.
func (s *Server) Load(file string) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var entries []seedEntry
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	if err := decoder.Decode(&entries); err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("expected a list of {id, body}, {size}, {image} or {guest}: %w", err)
	}
	for i, entry := range entries {
		if err := s.loadEntry(entry); err != nil {
			return fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return nil
}

func (s *Server) loadEntry(entry seedEntry) error {
	formCount := 0
	for _, isSet := range []bool{entry.ID != "", entry.Size != nil, entry.Image != nil, entry.Guest != nil} {
		formCount += selectValue(isSet, 1, 0)
	}
	switch {
	case formCount != 1 || (entry.ID != "") != (entry.Body != nil):
		return errors.New("expected exactly one of id with body, size, image and guest")
	case entry.Size != nil:
		return s.AddSize(*entry.Size)
	case entry.Image != nil:
		return s.loadImage(*entry.Image)
	case entry.Guest != nil:
		s.AddGuest(*entry.Guest)
		return nil
	}
	if _, err := s.Put(entry.ID, qualifyIDs(entry.Body)); err != nil {
		return fmt.Errorf("%s: %w", entry.ID, err)
	}
	return nil
}

func (s *Server) loadImage(image Image) error {
	image.ID = Qualify(image.ID)
	id := parseID(image.ID)
	_, isShared := matchPattern(splitPath(image.ID), "*/*/Images/*")
	if !isShared && strings.Count(image.ID, ":") != 2 && !id.hasType(typeImage) && !id.hasType(typeGalleryImage) {
		return fmt.Errorf("image: id %q is neither Publisher:Offer:SKU nor the ID of an image or image definition",
			image.ID)
	}
	s.AddImage(image)
	return nil
}

// qualifyIDs fills in the subscription wherever a body has an ID that starts at its group.
func qualifyIDs(value any) any {
	switch v := value.(type) {
	case string:
		return Qualify(v)
	case []any:
		for i, item := range v {
			v[i] = qualifyIDs(item)
		}
	case Object:
		qualified := Object{}
		for name, item := range v {
			qualified[Qualify(name)] = qualifyIDs(item)
		}
		return qualified
	}
	return value
}
