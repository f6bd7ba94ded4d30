// Package protocol is the state machine by which replicas own keys: clusters and sets. It does no
// I/O, and time is an input.
//
// Leases give safety. The ring and gossip only decide who tries first, so replicas that disagree
// about them are slow, and never unsafe.
//
//  1. Lease. Each replica has one, flotilla-replica-ID, which lasts 10 s and is renewed every 2 s by
//     compare-and-swap. One unbroken run of renewals is an incarnation. A Lease that is Left or
//     Expired is deleted after ten minutes.
//  2. Fence. An incarnation may write until 7 s after it sent its last successful renewal. The HTTP
//     transport checks that before each write, and again as the body is sent. Once the fence has
//     closed, the incarnation is over: the replica starts another and claims its keys again.
//  3. Expiry. A replica that sees a Lease stand still for 10 s on its own clock marks it Expired. It
//     judges others only after it has reached the hub for 7 s itself, which gives every owner time to
//     renew after an outage. The keys of a Lease that was deleted wait 10 s too.
//  4. Claim. A replica claims a key by compare-and-swap on its status, with the next epoch, and only
//     if the key is released or its incarnation has ended. It sends 16 claims at a time.
//  5. Order. A free key waits 2 s for the replica that it is placed on, 1 s more for the next on the
//     ring, and then goes to any. The keys of a replica that has come back are kept for it for 5 s.
//     Each claim by the awaited replica restarts the wait, for up to 30 s, so that nobody races one
//     that is working through many keys. A replica that restarts on its data directory leaves free
//     keys for up to 4 s while another Lease is ended or unheard, whose holder may be restarting too.
//  6. Handoff. The owner stops the key's work, waits for the answers to its writes, and releases the
//     key. Work that has not stopped after 5 s is fenced and left behind.
//  7. Rebalancing. The ring holds the replicas that gossip calls alive and whose Lease is live, with
//     256 points each. An owner hands a key over only while both hear the same replicas and place keys
//     by the same rule, which each states in its Lease.
//     While a live replica is unheard, a move waits 15 s in place of 1 s.
//  8. Resuming. A process locks its data directory, and the Lease names that lock, so whoever holds
//     it next knows that the last process has ended. A copied or emptied directory waits for the
//     expiry. A second process with the same ID exits after about 10 s.
//  9. Preparing. When a Lease has stood still for 5 s, the replicas on which its keys will be placed
//     may read what they need to serve them. So may a replica whose claim waits behind its others.
//     That gives no right to write, and moves no claim.
//
// No replica compares its clock with another's. Their rates must agree well within the 3 s between
// the fence and the expiry. The clock counts time spent suspended.
//
// Gossip also carries hints that a repository has changed. A hint has no password and at most 2,048
// bytes. One that gossip cannot deliver goes through the sender's Lease, which holds the last 16.
//
// The tests run the machine against a model of the hub on a virtual clock, under 2,000 seeded
// schedules of faults (-schedules and -seed choose others), with clocks up to two hours apart and 2%
// off in rate. They also show that the check fails without the fence, the compare-and-swap or the lock.
package protocol
