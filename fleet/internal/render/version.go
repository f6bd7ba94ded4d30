package render

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"runtime/debug"
	"sync"

	"flotilla.dev/flotilla/fleet/internal/render/build"
)

// Build identifies the code that renders: flotilla's revision, its libraries and Go. Two builds with
// one value render alike. It leaves out the platform, so that replicas on several agree.
var Build = sync.OnceValue(func() string {
	hash := sha256.New()
	fmt.Fprintln(hash, build.HelmVersion())
	if info, ok := debug.ReadBuildInfo(); ok {
		fmt.Fprintln(hash, info.GoVersion, info.Main.Version)
		for _, dep := range info.Deps {
			fmt.Fprintln(hash, dep.Path, dep.Version)
		}
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" || setting.Key == "-ldflags" {
				fmt.Fprintln(hash, setting.Value)
			}
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
})
