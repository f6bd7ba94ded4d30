package scan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"path"

	"flotilla.dev/flotilla/fleet/internal/render/build"
	"flotilla.dev/flotilla/fleet/internal/render/plugin"
)

// The limits of what one source may read.
const (
	MaxFiles      = 20_000
	MaxInputBytes = 128 << 20
)

var errTooManyFiles = fmt.Errorf("the source reads more than the limit of %d files; narrow its path", MaxFiles)

// Plan is a job whose files have not been read yet.
type Plan struct {
	// Digest covers the job's options and the content of its files, and nothing else of the revision.
	Digest string
	// Project is the app's, and Source names the chart or directory at any revision.
	Project, Source string
	// Plugin is set if one renders the source. The job is then empty, and pluginReads stands for its files.
	Plugin      *plugin.Call
	pluginReads map[string]string
	// Blank names the files that hold nothing, among those that the source's charts or its plugin read. The job tells of the others.
	Blank []string

	job          build.Job
	files, chart []part
}

// part is some files below dir in a repository, which the job holds below mount.
type part struct {
	repo       *Repo
	dir, mount string
	fileList
}

// fileList is the names of some files, and a digest of these names and their content.
type fileList struct {
	names
	digest string
}

type names []string

func (n names) size() int {
	const header = 16
	size := 0
	for _, name := range n {
		size += header + len(name)
	}
	return size
}

func listFiles(repo *Repo, dir string, files []string) (fileList, error) {
	sum := sha256.New()
	for _, name := range files {
		digest, err := repo.Digest(path.Join(dir, name))
		if err != nil {
			return fileList{}, err
		}
		write(sum, name, digest)
	}
	return fileList{files, string(sum.Sum(nil))}, nil
}

// write ends each text with a byte that no name can hold.
func write(sum hash.Hash, texts ...string) {
	for _, text := range texts {
		sum.Write(append([]byte(text), 0))
	}
}

func digestParts(parts []part) (string, error) {
	sum, count := sha256.New(), 0
	for _, p := range parts {
		write(sum, p.mount, p.digest)
		if count += len(p.names); count > MaxFiles {
			return "", errTooManyFiles
		}
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

func (p *Plan) seal() error {
	files, err := digestParts(p.files)
	if err != nil {
		return err
	}
	options, err := json.Marshal(p.job)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(append(options, files...))
	p.Digest = hex.EncodeToString(sum[:])
	return nil
}

// Tool names what renders the plan.
func (p *Plan) Tool() string {
	if p.Plugin != nil {
		return "plugin"
	}
	return p.job.Tool()
}

// HasCharts reports whether the render may read its cluster's capabilities and make up values.
func (p *Plan) HasCharts() bool { return p.job.HasCharts() }

// Decrypts reports whether the render needs age keys.
func (p *Plan) Decrypts() bool { return p.job.Helm != nil && anyEncrypted(p.job.Helm.ValueFiles) }

// Job reads the files, less the chart's.
func (p *Plan) Job() (*build.Job, error) {
	job := p.job
	if job.Helm != nil {
		job.Helm = new(*job.Helm)
	}
	var err error
	job.Files, err = load(p.files)
	return &job, err
}

// Chart reads the chart's files.
func (p *Plan) Chart() (build.Files, error) { return load(p.chart) }

func load(parts []part) (build.Files, error) {
	files, size := build.Files{}, 0
	for _, p := range parts {
		for _, name := range p.names {
			data, err := readFile(p.repo, path.Join(p.dir, name), MaxInputBytes)
			if err != nil {
				return nil, err
			}
			if size += len(data); size > MaxInputBytes {
				return nil, fmt.Errorf("the source reads more than the limit of %d MiB; narrow its path", MaxInputBytes>>20)
			}
			files[path.Join(p.mount, name)] = data
		}
	}
	return files, nil
}
