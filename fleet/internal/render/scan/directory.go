package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/manifest"
	"flotilla.dev/flotilla/fleet/internal/render/build"
)

func (s *scan) directory() error {
	var options v1alpha1.DirectorySource
	if s.source.Directory != nil {
		s.source.Directory.DeepCopyInto(&options)
	}
	what := fmt.Sprintf("directory %q %t %q %q", s.dir, options.Recurse, options.Include, options.Exclude)
	manifests, err := learn(s, what, s.repo, s.dir, func() (fileList, error) { return listManifests(s.repo, s.dir, options) })
	if err != nil {
		return err
	}
	s.plan.job.Directory = &build.Directory{Manifests: manifests.names}
	s.plan.files = []part{{repo: s.repo, fileList: manifests}}
	if !slices.ContainsFunc(manifests.names, build.IsJsonnet) {
		return nil
	}
	return s.jsonnet(options.Jsonnet)
}

// selection is a directory source's choice of files.
type selection struct {
	repo    *Repo
	dir     string
	recurse bool
	// include and exclude are nil unless they are set.
	include, exclude glob.Glob
}

func listManifests(repo *Repo, dir string, options v1alpha1.DirectorySource) (_ fileList, err error) {
	c := selection{repo: repo, dir: dir, recurse: options.Recurse}
	if c.include, err = compileGlob("include", options.Include); err != nil {
		return fileList{}, err
	}
	if c.exclude, err = compileGlob("exclude", options.Exclude); err != nil {
		return fileList{}, err
	}
	var files []string
	err = fs.WalkDir(repo, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != dir && !c.recurse:
			return fs.SkipDir
		case entry.IsDir(), strings.HasPrefix(entry.Name(), overridePrefix), c.excludes(name):
			return nil
		}
		read, err := c.reads(name, entry)
		if read {
			files = append(files, name)
		}
		if len(files) > MaxFiles {
			return errTooManyFiles
		}
		return err
	})
	if err != nil {
		return fileList{}, err
	}
	return listFiles(repo, ".", files)
}

func compileGlob(field, pattern string) (glob.Glob, error) {
	if pattern == "" {
		return nil, nil
	}
	// With no separator given, * matches / too, as it does in Argo CD.
	compiled, err := glob.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("directory.%s: %q is not a glob: %w", field, pattern, err)
	}
	return compiled, nil
}

func (c selection) excludes(name string) bool {
	return c.exclude != nil && c.exclude.Match(strings.TrimPrefix(name, c.dir+"/"))
}

func (c selection) chooses(name string) bool {
	return manifest.IntendedName(name) == name && !c.excludes(name) && (c.include == nil || c.include.Match(strings.TrimPrefix(name, c.dir+"/")))
}

// reads reports whether an entry is a file to render. An entry that seems meant as one and would be
// passed over is an error, because its objects would be pruned. It is not read instead: Argo CD and
// earlier versions passed it over, so an import or an upgrade would deploy it unasked.
func (c selection) reads(name string, entry fs.DirEntry) (bool, error) {
	intended := manifest.IntendedName(name)
	wanted := intended != "" && c.chooses(intended)
	if entry.Type()&fs.ModeSymlink != 0 {
		if !wanted && !c.mayChooseBelow(name) {
			return false, nil
		}
		switch target, err := c.repo.Stat(name); {
		case errors.Is(err, fs.ErrNotExist):
			return false, fmt.Errorf("%s is a symbolic link that leads nowhere; mend it, or name it in directory.exclude", name)
		case err != nil:
			return false, err
		case target.IsDir():
			return false, c.refuseLinkedManifests(name)
		}
	}
	if !wanted {
		return false, nil
	}
	if err := c.refuseMisnamed(name, intended); err != nil {
		return false, err
	}
	return name == intended, nil
}

func (c selection) mayChooseBelow(dir string) bool {
	return c.recurse && (c.chooses(dir+"/a.yaml") || c.chooses(dir+"/a.yml") || c.chooses(dir+"/a.json"))
}

// refuseLinkedManifests accepts a link into the source's own directory, whose files are read where they are.
func (c selection) refuseLinkedManifests(link string) error {
	target, err := realPath(c.repo, link)
	if err != nil {
		return err
	}
	own, err := realPath(c.repo, c.dir)
	if err != nil || !c.recurse || own == "." || strings.HasPrefix(target+"/", own+"/") {
		return err
	}
	return fs.WalkDir(c.repo, link, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && c.chooses(name) {
			return fmt.Errorf("%s is a symbolic link to a directory of manifests, which a directory source does not enter; "+
				"add %s as another source, link its files one by one, or name the link in directory.exclude", link, target)
		}
		return err
	})
}

var (
	// toolFiles holds the names that choose a tool, by the lower-case names that are taken for them.
	toolFiles = map[string]string{
		"kustomization.yaml": "kustomization.yaml", "kustomization.yml": "kustomization.yaml",
		"kustomisation.yaml": "kustomization.yaml", "chart.yaml": chartFile, "chart.yml": chartFile,
	}
	hasMetadata = regexp.MustCompile(`(?m)(^[-\s]*|[{,]\s*)"?metadata"?\s*:`)
	hasToolKeys = regexp.MustCompile(`(?m)^(resources|bases|components|apiVersion):`)
)

func (c selection) refuseMisnamed(name, intended string) error {
	base := path.Base(name)
	toolFile := toolFiles[strings.ToLower(path.Base(intended))]
	nearToolFile := toolFile != "" && path.Dir(name) == c.dir && base != chartFile && !build.IsKustomization(base)
	if name == intended && !nearToolFile {
		return nil
	}
	data, err := readFile(c.repo, name, MaxInputBytes)
	if data = manifest.Clean(data); err != nil || build.IsSkipped(data) {
		return err
	}
	switch holdsObject := hasMetadata.Match(data); {
	case nearToolFile && !holdsObject && hasToolKeys.Match(data):
		return fmt.Errorf("%q is not read under that name; rename it to %s, or name it in directory.exclude", name, toolFile)
	case name != intended && (holdsObject || build.IsJsonnet(intended)):
		return fmt.Errorf("%q holds objects, and is not read under that name; rename it to %s, or name it in directory.exclude", name, path.Base(intended))
	}
	return nil
}
