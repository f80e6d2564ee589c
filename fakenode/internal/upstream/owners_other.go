//go:build !linux

package upstream

import (
	"errors"

	"github.com/mcosim/mcosim/fakenode/internal/host"
)

func (*Root) keepOwners(*host.Host) error { return errors.ErrUnsupported }
