package shard

import "context"

// Running returns the IDs of the replicas that renew their Leases. It needs no right but to list those.
func (o *Operator) Running(ctx context.Context) (ids []string, err error) {
	var s survey
	if s.LeaseList, err = o.store.Leases(ctx); err != nil {
		return nil, err
	}
	for i := range s.Leases {
		if s.running(&s.Leases[i]) {
			ids = append(ids, s.Leases[i].ID)
		}
	}
	return ids, nil
}
