package health

import (
	"slices"
	"strings"
	"unicode"
)

// sense is what a phase, a condition's type or a reason says. Of several, the greatest counts.
type sense int

const (
	unclear sense = iota
	good
	busy
	paused
	bad
)

// vocabulary has only words whose sense is the same in nearly every operator.
var vocabulary = map[string]sense{}

func init() {
	for s, words := range map[sense]string{
		good: `accepted active admitted applied approved associated attached available bound complete completed compliant configured
			connected created current deployed done enabled established exists finished found fulfilled green healthy idle initialized installed
			issued live normal ok online operational passed passing present programmed promoted provided provisioned published ready reconciled
			registered resolved running satisfied serving stable started steady succeed succeeded success successful synced synchronized
			up uptodate insync valid validated verified`,
		busy: `activating applying attaching awaiting binding bootstrapping building cloning configuring connecting converging creating
			decommissioning deleted deleting deploying detaching downloading draining finalising finalizing importing inactive init initialising
			initializing inprogress installing issuing launching loading migrating missing modifying new offline outdated outofsync partial
			partially pausing pending planning preparing processing progress progressing promoting provisioning queued rebalancing rebooting
			reconciling reconfiguring recovering remediating removing replacing requested resizing restarting restoring resuming retrying
			rolling scaling scheduled scheduling stale starting stopping submitted suspending syncing terminating unavailable unbound
			uninstalling unready unschedulable unsynced updating upgrading uploading validating verifying wait waiting warn warning yellow`,
		paused: `halted hibernated hibernating hibernation paused stopped suspended`,
		bad: `aborted backoff broken canceled cancelled cannot conflict conflicted corrupt corrupted crash crashed crashing critical degraded
			denied disconnected down err errored error errors exceeded exception expired fail failed failing failure failures fatal fault
			faulted faulty forbidden lost misconfigured noncompliant red refused rejected stalled stuck terminal timedout timeout unable
			unauthorized unhealthy unreachable unrecoverable unsuccessful unsupported invalid violated`,
	} {
		for word := range strings.FieldsSeq(words) {
			vocabulary[word] = s
		}
	}
}

// compounds are read as one word, whose parts would mean something else.
var compounds = strings.NewReplacer(
	" up to date ", " uptodate ", " out of sync ", " outofsync ", " in sync ", " insync ", " timed out ", " timedout ",
	" back off ", " backoff ", " non compliant ", " noncompliant ", " setting up ", " starting ", " shutting down ", " stopping ",
	" scaling down ", " scaling ", " scaled down ", " stopped ", " scale down ", " scaling ", " scale up ", " scaling ",
	" backing up ", " processing ", " shut down ", " stopped ", " notready ", " not ready ", " rolled back ", " aborted ",
	" cleaned up ", " done ", " successfully ", " successful ", " resolved refs ", " resolved ", " no matching ", " missing ",
)

// wordsOf splits CamelCase, snake_case and prose alike, into lower case.
func wordsOf(phrase string) []string {
	const longest = 200
	runes := []rune(phrase[:min(len(phrase), longest)])
	spaced := []rune{' '}
	for i, r := range runes {
		if !unicode.IsLetter(r) {
			r = ' '
		} else if i > 0 && unicode.IsUpper(r) && (unicode.IsLower(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1])) {
			spaced = append(spaced, ' ')
		}
		spaced = append(spaced, unicode.ToLower(r))
	}
	return strings.Fields(compounds.Replace(string(spaced) + " "))
}

func isNegation(word string) bool {
	return word == "not" || word == "no" || word == "non" || word == "without"
}

// senseOf reads a phrase. One ill word decides. A good word counts only at the end, so that
// "ReadyToStart" is not taken for Ready.
func senseOf(phrase string) sense {
	words := slices.DeleteFunc(wordsOf(phrase), func(word string) bool { return word == "state" || word == "status" })
	worst, negated := unclear, false
	for i, word := range words {
		s, last := vocabulary[word], i == len(words)-1
		switch {
		case negated && s == good:
			s = busy
		case negated && s == bad && last:
			s = good
		case negated, s == good && !last, word == "new" && !last:
			s = unclear
		}
		worst, negated = max(worst, s), isNegation(word) || negated && vocabulary[word] == unclear
	}
	return worst
}

func lastWord(phrase string) string {
	if words := wordsOf(phrase); len(words) > 0 {
		return words[len(words)-1]
	}
	return ""
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
