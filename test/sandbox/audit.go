package sandbox

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// auditPolicy records all that flotilla does, the test's writes, and what the cluster itself says
// of its workloads. Unless it is brief, flotilla's writes are also logged when they arrive.
func auditPolicy(options ClusterOptions) []byte {
	if options.AuditPolicy != "" {
		return []byte(options.AuditPolicy)
	}
	level, omitted := "Request", ""
	if options.BriefAudit {
		level, omitted = "Metadata", "RequestReceived"
	}
	return fmt.Appendf(nil, `apiVersion: audit.k8s.io/v1
kind: Policy
omitManagedFields: true
rules:
- level: %[1]s
  omitStages: [RequestReceived]
  users: [%[2]q, %[3]q]
  verbs: [update, patch]
  resources:
  - {group: "", resources: [pods/status]}
  - {group: apps, resources: [deployments/status]}
  - {group: batch, resources: [jobs/status]}
- level: None
  users: ["system:apiserver", %[2]q, %[3]q]
- level: None
  users: [%[4]q]
  verbs: [get, list, watch]
- level: Metadata
  omitStages: [RequestReceived]
  users: [%[4]q]
- level: %[1]s
  omitStages: [%[5]s]
  verbs: [create, update, patch, delete]
- level: Metadata
  omitStages: [RequestReceived]
`, level, UserKubelet, UserControllerManager, UserAdmin, omitted)
}

// Request is one entry of an audit log.
type Request struct {
	// Received and Answered are on the clock that all clusters share. A watch is answered when it opens.
	Received, Answered time.Time
	User, UserAgent    string
	// Verb is get, list, watch, create, update, patch, delete or deletecollection.
	Verb, URI string
	// Resource is a plural, such as "deployments". It is empty for discovery and the like.
	Group, Resource, Subresource, Namespace, Name string
	Code                                          int
	DryRun                                        bool
	// Body is what a write sent, as JSON. UserAdmin's writes have none.
	Body json.RawMessage
}

// IsWrite reports whether the request asked for a change, and was no dry run.
func (r Request) IsWrite() bool {
	return !r.DryRun && slices.Contains([]string{"create", "update", "patch", "delete", "deletecollection"}, r.Verb) &&
		!strings.HasPrefix(r.Resource, "selfsubject")
}

// IsList reports whether the request read a whole collection, which a watch may also do.
func (r Request) IsList() bool {
	if r.Verb != "watch" {
		return r.Verb == "list"
	}
	query := r.query()
	version := query.Get("resourceVersion")
	return query.Get("sendInitialEvents") == "true" || version == "" || version == "0"
}

func (r Request) query() url.Values {
	_, raw, _ := strings.Cut(r.URI, "?")
	query, _ := url.ParseQuery(raw)
	return query
}

func (r Request) String() string {
	return fmt.Sprintf("%s %s %s %s: %d", r.Received.Format("15:04:05.000"), r.User, r.Verb, r.URI, r.Code)
}

// Requests are in the order in which they were answered.
type Requests []Request

// Where keeps the requests that match.
func (rs Requests) Where(match func(Request) bool) Requests {
	var kept Requests
	for _, r := range rs {
		if match(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

// By keeps one user's requests.
func (rs Requests) By(user string) Requests {
	return rs.Where(func(r Request) bool { return r.User == user })
}

// In keeps the requests for one namespace.
func (rs Requests) In(namespace string) Requests {
	return rs.Where(func(r Request) bool { return r.Namespace == namespace })
}

// For keeps the requests for a resource, such as "deployments", and its subresources. An empty
// name matches all.
func (rs Requests) For(resource, name string) Requests {
	return rs.Where(func(r Request) bool { return r.Resource == resource && (name == "" || r.Name == name) })
}

// Since keeps the requests that arrived at or after t.
func (rs Requests) Since(t time.Time) Requests {
	return rs.Where(func(r Request) bool { return !r.Received.Before(t.Truncate(time.Microsecond)) })
}

// Writes keeps the writes, refused ones included.
func (rs Requests) Writes() Requests { return rs.Where(Request.IsWrite) }

// Accepted keeps the requests that succeeded.
func (rs Requests) Accepted() Requests {
	return rs.Where(func(r Request) bool { return r.Code < 300 })
}

// Containing keeps the requests whose body holds text.
func (rs Requests) Containing(text string) Requests {
	return rs.Where(func(r Request) bool { return strings.Contains(string(r.Body), text) })
}

func (rs Requests) String() string {
	var b strings.Builder
	for _, r := range rs {
		fmt.Fprintln(&b, r)
	}
	return b.String()
}

// auditReader reads each line of a growing log once.
type auditReader struct {
	mu       sync.Mutex
	offset   int64
	requests Requests
	// unanswered holds when each write that is under way arrived, by its audit ID.
	unanswered map[string]time.Time
}

// AuditFile is where the API server writes its audit log.
func (c *Cluster) AuditFile() string { return c.file("audit.log") }

// answerPatience is how long a write that has arrived is waited for. A server that is killed never logs the answer.
const answerPatience = 5 * time.Second

// Audit returns the cluster's audit log so far. A write can be seen before its answer is logged, so under
// the sandbox's own policy it waits for the writes that are under way.
func (c *Cluster) Audit() (Requests, error) {
	for asked := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		requests, complete, err := c.readAudit(asked)
		if err != nil || complete || c.options.AuditPolicy != "" {
			return requests, err
		}
	}
}

// readAudit also reports whether the writes that arrived before a time are all answered.
func (c *Cluster) readAudit(before time.Time) (_ Requests, complete bool, _ error) {
	a := &c.audit
	a.mu.Lock()
	defer a.mu.Unlock()
	file, err := os.Open(c.AuditFile())
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	if _, err := file.Seek(a.offset, io.SeekStart); err != nil {
		return nil, false, err
	}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			maps.DeleteFunc(a.unanswered, func(_ string, at time.Time) bool { return time.Since(at) > answerPatience })
			return slices.Clip(a.requests), !slices.ContainsFunc(slices.Collect(maps.Values(a.unanswered)), before.After), nil
		}
		if err == nil {
			err = a.add(line)
		}
		if err != nil {
			return nil, false, fmt.Errorf("read the audit log of %s at byte %d: %w", c.Name, a.offset, err)
		}
		a.offset += int64(len(line))
	}
}

func (a *auditReader) add(line []byte) error {
	var event struct {
		AuditID, Stage, Verb, RequestURI, UserAgent string
		RequestReceivedTimestamp, StageTimestamp    time.Time
		User                                        struct{ Username string }
		ObjectRef                                   struct{ APIGroup, Resource, Subresource, Namespace, Name string }
		ResponseStatus                              struct{ Code int }
		RequestObject                               json.RawMessage
	}
	// A server that is killed may leave half an entry, to which its successor adds the next.
	line = line[max(0, bytes.LastIndex(line, []byte(`{"kind":"Event","apiVersion":"audit.k8s.io/`))):]
	if err := json.Unmarshal(line, &event); err != nil {
		return err
	}
	if event.Stage == "RequestReceived" {
		a.unanswered[event.AuditID] = event.RequestReceivedTimestamp
		return nil
	}
	delete(a.unanswered, event.AuditID)
	// A watch is logged when it opens and again when it ends.
	if (event.Verb == "watch") != (event.Stage == "ResponseStarted") {
		return nil
	}
	ref := event.ObjectRef
	r := Request{
		Received: event.RequestReceivedTimestamp, Answered: event.StageTimestamp,
		User: event.User.Username, UserAgent: event.UserAgent, Verb: event.Verb, URI: event.RequestURI,
		Group: ref.APIGroup, Resource: ref.Resource, Subresource: ref.Subresource, Namespace: ref.Namespace, Name: ref.Name,
		Code: event.ResponseStatus.Code, Body: event.RequestObject,
	}
	// A delete carries its options in its body.
	r.DryRun = r.query().Has("dryRun") || r.Verb == "delete" && strings.Contains(string(r.Body), `"dryRun":["All"]`)
	a.requests = append(a.requests, r)
	return nil
}
