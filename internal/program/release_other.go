//go:build !linux

package program

// ReleasePages does nothing on this system.
func ReleasePages() {}
