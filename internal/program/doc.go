// Package program lets a process that runs for long give back the pages of its own file.
package program
