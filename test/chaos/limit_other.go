//go:build !linux

package chaos

import "context"

const canLimitFiles = false

func limitFiles(context.Context, int) error { return errMissed }
