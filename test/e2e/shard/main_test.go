// Package shard_test kills, freezes, drains and cuts off real controller processes.
package shard_test

import (
	"testing"

	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/e2e/shard/rig"
	"flotilla.dev/flotilla/test/sandbox"
)

func TestMain(m *testing.M) { e2e.Main(m, sandbox.ClusterOptions{}) }

func newRig(t *testing.T) *rig.Rig {
	t.Parallel()
	return rig.New(e2e.New(t))
}
