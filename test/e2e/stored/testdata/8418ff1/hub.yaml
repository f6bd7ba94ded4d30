---
apiVersion: v1
data:
  format: MQ==
  key: QjNEUU5RRlNITE9NQkVQWkNZU1UyTU1MUENXTVZGU01OV0dKUlI3VEpUQ0RUV0ZNRldEWA==
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T16:02:02Z"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:format: {}
        f:key: {}
      f:type: {}
    manager: fuzz-8418ff1
    operation: Update
    time: "2026-12-25T16:02:02Z"
  name: flotilla-gossip
  namespace: flotilla
  resourceVersion: "223"
  uid: 92bbee81-104d-44a0-b716-576cabc5b28f
type: Opaque
---
apiVersion: v1
data:
  digest-key: NDU0RUFTTFk0Q0dYVUk2WENZQVI0UUlORUo3Qk5BQ1dKVUlLWk5XVzM3SVI1WFJPUFdJQg==
  format: MQ==
  id: amhmN2Q3bmZ0YTdp
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T16:02:02Z"
  labels:
    flotilla.dev/stored: identity
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:digest-key: {}
        f:format: {}
        f:id: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/stored: {}
      f:type: {}
    manager: Go-http-client
    operation: Update
    time: "2026-12-25T16:02:02Z"
  name: flotilla-identity
  namespace: flotilla
  resourceVersion: "222"
  uid: e66cf3d8-4445-4ec0-9bbf-9197e6ca24ca
type: Opaque
---
apiVersion: v1
data:
  data: H4sIAAAAAAAA/9yVQY/TPBCG79/PmLPbTezWyVr6DogLBwRotVxAPUzsSWqUOJbjVixV/juy03YrLYc9IeDUztT2zLzvo+kJHA4ECkK54vdVJYGBOwwNBVAlAx0II5k3ERTwgstVyVd8+1hKVXBViC/AYPKkQZ2gI0cB4xgmUF9P0NsppjT1NJCLS5LcERQYOsLMLpEPo4F5N887BpEG32OkdHGgiAYjpu/nHqf96Fen05rccZ6BQY8N9VOukp+6/jTPz31N4yHo/GIgP35+eA8K9jF6dXfX2bim7zj4ntbWHbG35i7VWHc2AgOPcQ8K9B5DCiOGjuIDHe1kRwcKBrQOZgaGpmgdxpy9NjtQVpHlePKYerjpkKXBv5GO57mSkk9Ofxp7q5/SM3iI45DET4EPB0egYjgQg4n69h1hv8TzcvGjT/WTzPA2m/bhUvb/dAp2cxKlGx+vEp8ve+sWc14tz1WLiwa/mCU8y9RgW90LXtaEvBJc1pXYtOVmK3QtpUDTCi45lyUkAtD7pZtbyxMwyY6Aw43bC0YvIDinW+uwtz8o4wiBFgym1TW/xtCN2uSP1P7ajrD7Q7E5z/TbiXn2MR97tZM7BsZ2lDYAYMG5KLWpC1MXbV1qTUagbIBBZ4+UFEHRtGUjN02jNb+XbaWrqqqKMm+JWxDyrnhJwrJCXqJwyf9TLFyG+kthqE3LJUmOlaix1A0XuiW6gYE320LqQuotkWirLW7IIBmR/iP++xkAAP///o9JIq8GAAA=
  edition: MA==
  format: MQ==
  number: MQ==
  part: MA==
  parts: MQ==
  release: cjEtMjk3NzY=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T16:02:03Z"
  labels:
    flotilla.dev/set: shop
    flotilla.dev/stored: release
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:data: {}
        f:edition: {}
        f:format: {}
        f:number: {}
        f:part: {}
        f:parts: {}
        f:release: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/set: {}
          f:flotilla.dev/stored: {}
      f:type: {}
    manager: fuzz-8418ff1
    operation: Update
    time: "2026-12-25T16:02:03Z"
  name: flotilla-release.shop.1.0.0
  namespace: flotilla
  resourceVersion: "240"
  uid: 20bd9d7f-8ebb-4e3e-ba0c-babf01c8c041
type: flotilla.dev/release
---
apiVersion: v1
data:
  data: H4sIAAAAAAAA/9yVT4/TPBDG7+/HmLPbdZx/raX3gLhwQIBWywXUwziepEaJYzluxVLluyM7bbdSOewJAad2prZn5nl+mp7A4kAgwYvVVmmOwMAeBkUepGDQeMJA+k0ACYKLapWJlSifskpyIXn9BRhMjhqQJ+jIkscw+gnk1xP0ZgoxTT0NZMOSJHsECZqOMLNL5PyoYd7N845BoMH1GCheHCigxoDx+7nHaT+61em0JnucZ2DQo6J+SlXSU9ef5vmlr2k8+Ca96MmNnx/fg4R9CE4+PHQmrOk7Dq6ntbFH7I1+iDXWnQnAwGHYg4Rmjz6GAX1H4ZGOZjKjBQkDGgszA01TMBZDyl6bHSipyFI8OYw93HTI4uDfqAnnuaKSz7b5NPameY7P4CGMQxQ/Bs4fLIEM/kAMJurbd4T9Es/LxY8u1o8yw9tk2odL2f/jKdjNUZRufLpKfL7sjF3MebU8Vy0uGvxiFv8iU5Zjq3VTVO1Wt3krVF1neU18U+NGocixyAlFVUIkAJ1burm1PAIT7fA43Li9YHQHwTndGou9+UEJR/C0YDCtrvk1+m5sdPqI7a/NCLs/FJvzTL+dmBcf07FXO7ljoE1HcQNAofkm22hRCV0ViupWC1VR0QKDzhwpKlJsqCipblssSl1WquZ5TnWu0pa4BSHtinsSlhVyj8Il/0+xcBnqr4RhS4KrRoms3FYV33Le6rrWFb+BQZQZVqhrRduyQcKCMlS8wPgf8d/PAAAA//8TEXOCrwYAAA==
  edition: MA==
  format: MQ==
  number: Mg==
  part: MA==
  parts: MQ==
  release: cjItOWJkMGE=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T16:02:07Z"
  labels:
    flotilla.dev/set: shop
    flotilla.dev/stored: release
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:data: {}
        f:edition: {}
        f:format: {}
        f:number: {}
        f:part: {}
        f:parts: {}
        f:release: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/set: {}
          f:flotilla.dev/stored: {}
      f:type: {}
    manager: fuzz-8418ff1
    operation: Update
    time: "2026-12-25T16:02:07Z"
  name: flotilla-release.shop.2.0.0
  namespace: flotilla
  resourceVersion: "279"
  uid: ee6ecf33-2dfc-4f53-be0c-b1adcdc23db2
type: flotilla.dev/release
---
apiVersion: v1
data:
  data: H4sIAAAAAAAA/9yVsY7bOBCG+3uMqWmvJFKSSeCKwzVXHJJgsWkSuBiRI5mBRBEUbWRj6N0DSrbXwKbYKkhS2TMmOTP//2F8BocDgYLAN4XIMwkM3HFoKIDiDHQgjGT+iaCgyIpqkxebonzKK5UVKs8+AYPJkwZ1ho4cBYxjmEB9PkNvp5jS1NNALq5JcidQYOgEM7tGPowG5v087xlEGnyPkdLFgSIajJi+X3qcDqPfnM9bcqd5BgY9NtRPS5XlqdtP8/zS1zQeg15eDOTHj4//g4JDjF49PHQ2bukrDr6nrXUn7K15SDW2nY3AwGM8gAJ9wJDCiKGj+EgnO9nRgYIBrYOZgaEpWodxyd6aHWhRkS3x5DH1cNchS4N/IR0vcyUln53+MPZWP6dn8BjHIYmfAh+OjkDFcCQGE/Xtf4T9Gs/rxfc+1U8yw7+Lae+uZf9Op2A/J1G68ekm8eWyt241583y3LS4avCDWcKLTLumbNtM5lIUoi5lW5WllEYaY2rk1a6shNxx5C0kAtD7tZt7yxMwyY6Aw53bK0avILikW+uwt99owRECrRhMm1t+i6EbtVk+UvtbO8L+F8XmMtNPJ+bFx+XYm53cMzC2o7QBgKgWRaZz01SGY6l3bSVrUSAw6OyJkiJCVpWkGrXGOhN5XeRZzUWRL1viHoRlV7wmYV0hr1G45v8oFq5D/ZYw5NRULW9JtLyWVHOha2pkxu9gqIQsc0Flq+sSSRhe6maXCZ7+I/76HgAA///4pQrprwYAAA==
  edition: MA==
  format: MQ==
  number: Mw==
  part: MA==
  parts: MQ==
  release: cjMtMjQxMDk=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T16:02:10Z"
  labels:
    flotilla.dev/set: shop
    flotilla.dev/stored: release
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:data: {}
        f:edition: {}
        f:format: {}
        f:number: {}
        f:part: {}
        f:parts: {}
        f:release: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/set: {}
          f:flotilla.dev/stored: {}
      f:type: {}
    manager: fuzz-8418ff1
    operation: Update
    time: "2026-12-25T16:02:10Z"
  name: flotilla-release.shop.3.0.0
  namespace: flotilla
  resourceVersion: "308"
  uid: 20287e77-deda-4607-81c0-b1643ec2b22a
type: flotilla.dev/release
---
apiVersion: v1
data:
  format: MQ==
  objects: H4sIAAAAAAAA/4quVkosyAxLLSrOzM9TslIqM1TSUUpJLElUsqpWKs8vSlGyUgrPzfEINfQyTHTLqQqsigpXqtVRys7MA0kFpyYXpZYo6SjlppYkwrTlJeamKlkp5SampOqWFijV1sZyAQIAAP//qQ9v8GcAAAA=
  seal: Dv41A+YWX6sT+Cy+lUQM3fKB8nYGZ2BtaCFKsCuL5ME=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T16:02:10Z"
  labels:
    flotilla.dev/app-uid: 25b7cb77-73c3-4077-bf63-d79e2b08eb86
    flotilla.dev/render: ddf1e0703155ae91fbcc6394
    flotilla.dev/stored: render
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:format: {}
        f:objects: {}
        f:seal: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/app-uid: {}
          f:flotilla.dev/render: {}
          f:flotilla.dev/stored: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"25b7cb77-73c3-4077-bf63-d79e2b08eb86"}: {}
      f:type: {}
    manager: fuzz-8418ff1
    operation: Update
    time: "2026-12-25T16:02:10Z"
  name: flotilla-render-25b7cb77-73c3-4077-bf63-d79e2b08eb86-ddf1e0703155ae91fbcc6394
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    kind: FleetApp
    name: shop-dev
    uid: 25b7cb77-73c3-4077-bf63-d79e2b08eb86
  resourceVersion: "314"
  uid: 8f0bcaf1-58a4-4eaf-baaa-1454605e4eaa
type: Opaque
---
apiVersion: v1
data:
  format: MQ==
  objects: H4sIAAAAAAAA/zTLIQ7CMBSAYc8xfl0EtgcAR0JKZgjiZe+JZmvXlAKi6d0JYvrL9+hIiZPVV9wyns8Jh0oTfOe7VcVzn0oNi4bbel3ns14YjiXmPwWbqzUcyZrsLUsyPEnUju/CGM/DLwAA//8GwlTGZwAAAA==
  seal: e53+BR80pUHLPGRN5xSfIYsy4i8Z+4M4Rkb8A9svITQ=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T16:02:09Z"
  labels:
    flotilla.dev/app-uid: c05d2e41-8461-456b-b248-9688648ef4c0
    flotilla.dev/render: b6759e42391bcdad1fd1318e
    flotilla.dev/stored: render
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:format: {}
        f:objects: {}
        f:seal: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/app-uid: {}
          f:flotilla.dev/render: {}
          f:flotilla.dev/stored: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"c05d2e41-8461-456b-b248-9688648ef4c0"}: {}
      f:type: {}
    manager: fuzz-8418ff1
    operation: Update
    time: "2026-12-25T16:02:09Z"
  name: flotilla-render-c05d2e41-8461-456b-b248-9688648ef4c0-b6759e42391bcdad1fd1318e
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    kind: FleetApp
    name: shop-prod
    uid: c05d2e41-8461-456b-b248-9688648ef4c0
  resourceVersion: "299"
  uid: 796fc737-1c62-41cb-80bb-6b0d75ceecb7
type: Opaque
---
apiVersion: v1
data:
  name: bWVtYmVy
  server: aHR0cHM6Ly9tZW1iZXIuZXhhbXBsZS5pbnZhbGlk
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T16:02:01Z"
  labels:
    argocd.argoproj.io/secret-type: cluster
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:config: {}
        f:name: {}
        f:server: {}
      f:metadata:
        f:labels:
          .: {}
          f:argocd.argoproj.io/secret-type: {}
      f:type: {}
    manager: fuzz-stored.test
    operation: Update
    time: "2026-12-25T16:02:01Z"
  name: member
  namespace: flotilla
  resourceVersion: "221"
  uid: dcd7e54f-1834-4773-91de-ae1d8bd6c558
type: Opaque
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  annotations:
    flotilla.dev/drain: "false"
    flotilla.dev/replica-record: '{"format":1,"state":"Active","beat":6,"run":"j5nsfop3pgt2","home":"e60607ac758c6f719a010237","gossip":{"address":"${GOSSIP}","keys":["4c6e4e53dbf7"]}}'
  creationTimestamp: "2026-12-25T16:02:02Z"
  labels:
    flotilla.dev/replica: r0
  managedFields:
  - apiVersion: coordination.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:flotilla.dev/drain: {}
          f:flotilla.dev/replica-record: {}
        f:labels:
          .: {}
          f:flotilla.dev/replica: {}
      f:spec:
        f:holderIdentity: {}
        f:leaseDurationSeconds: {}
        f:renewTime: {}
    manager: flotilla-replica
    operation: Update
    time: "2026-12-25T16:02:12Z"
  name: flotilla-replica-r0
  namespace: flotilla
  resourceVersion: "327"
  uid: 51d23567-a152-4630-a562-233bdb34a303
spec:
  holderIdentity: j5nsfop3pgt21.1
  leaseDurationSeconds: 10
  renewTime: "2026-12-25T16:02:12.408352Z"
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetAction
metadata:
  creationTimestamp: "2026-12-25T16:02:11Z"
  generation: 1
  labels:
    flotilla.dev/set: shop
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/set: {}
      f:spec:
        .: {}
        f:action: {}
        f:reason: {}
        f:set: {}
        f:user: {}
    manager: fuzz-8418ff1
    operation: Update
    time: "2026-12-25T16:02:11Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
    manager: fuzz-8418ff1
    operation: Update
    subresource: status
    time: "2026-12-25T16:02:11Z"
  name: shop-pause-1798214531662
  namespace: flotilla
  resourceVersion: "324"
  uid: 18edca34-e39b-4e3b-bb13-6bab0f35ff9a
spec:
  action: Pause
  reason: lunch
  set: shop
  user: sandbox:admin
status:
  conditions:
  - lastTransitionTime: "2026-12-25T16:02:11Z"
    message: ""
    observedGeneration: 1
    reason: Done
    status: "True"
    type: Ready
  observedGeneration: 1
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetAction
metadata:
  creationTimestamp: "2026-12-25T16:02:12Z"
  generation: 1
  labels:
    flotilla.dev/set: shop
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/set: {}
      f:spec:
        .: {}
        f:action: {}
        f:set: {}
        f:user: {}
    manager: fuzz-8418ff1
    operation: Update
    time: "2026-12-25T16:02:12Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
    manager: fuzz-8418ff1
    operation: Update
    subresource: status
    time: "2026-12-25T16:02:12Z"
  name: shop-resume-1798214532725
  namespace: flotilla
  resourceVersion: "330"
  uid: 797e9555-2fd9-4df6-b47d-244469ac7919
spec:
  action: Resume
  set: shop
  user: sandbox:admin
status:
  conditions:
  - lastTransitionTime: "2026-12-25T16:02:12Z"
    message: ""
    observedGeneration: 1
    reason: Done
    status: "True"
    type: Ready
  observedGeneration: 1
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  creationTimestamp: "2026-12-25T16:02:03Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 1
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          v:"resources-finalizer.argocd.argoproj.io": {}
      f:spec:
        f:destination:
          f:namespace: {}
          f:server: {}
        f:project: {}
        f:source:
          f:path: {}
          f:repoURL: {}
          f:targetRevision: {}
        f:syncPolicy:
          f:automated:
            f:prune: {}
            f:selfHeal: {}
          f:syncOptions: {}
    manager: sandbox
    operation: Apply
    time: "2026-12-25T16:02:03Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:cluster: {}
        f:clusterIdentity: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Suspended"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:health:
          .: {}
          f:lastTransitionTime: {}
          f:status: {}
        f:history: {}
        f:inventory: {}
        f:ledger:
          .: {}
          f:attempted: {}
          f:deployed: {}
          f:operation: {}
          f:pins: {}
          f:pinsOf: {}
          f:renderedBy: {}
          f:renderedFrom: {}
          f:syncedPins: {}
        f:observedGeneration: {}
        f:operationState:
          .: {}
          f:digest: {}
          f:finishedAt: {}
          f:id: {}
          f:message: {}
          f:number: {}
          f:operation:
            .: {}
            f:initiatedBy:
              .: {}
              f:automated: {}
            f:sync:
              .: {}
              f:prune: {}
          f:phase: {}
          f:pins: {}
          f:startedAt: {}
          f:syncResult:
            .: {}
            f:resources: {}
            f:revision: {}
        f:renderer: {}
        f:resources: {}
        f:sync:
          .: {}
          f:revision: {}
          f:status: {}
    manager: fuzz-8418ff1
    operation: Update
    subresource: status
    time: "2026-12-25T16:02:13Z"
  name: frozen
  namespace: flotilla
  resourceVersion: "335"
  uid: b999bb52-f8db-4c42-85e6-71b4b4ab1b13
spec:
  destination:
    namespace: frozen
    server: https://member.example.invalid
  project: shop
  source:
    path: frozen
    repoURL: http://git.example.invalid/shop.git
    targetRevision: main
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
    - CreateNamespace=true
status:
  cluster: member
  clusterIdentity: 912f643a-f943-4533-8540-c0c81a59496c
  conditions:
  - lastTransitionTime: "2026-12-25T16:02:13Z"
    message: 'app frozen is suspended by sandbox:admin: an incident'
    observedGeneration: 1
    reason: WritesSuspended
    status: "False"
    type: Ready
  - lastTransitionTime: "2026-12-25T16:02:13Z"
    message: 'app frozen is suspended by sandbox:admin: an incident'
    observedGeneration: 1
    reason: WritesSuspended
    status: "True"
    type: Suspended
  health:
    lastTransitionTime: "2026-12-25T16:02:04Z"
    status: Healthy
  history:
  - deployedAt: "2026-12-25T16:02:04Z"
    id: 1
    revision: baf793218ea273268734f1453c8663adf3262261
  inventory:
  - group: rbac.authorization.k8s.io
    kind: ClusterRole
    name: shop
    operation: 1
    sent: 1_2G91rQ9gmm7w3E
    uid: fa96b563-dbe3-4ef8-be5d-9b28ae9f556f
  ledger:
    attempted: 4f4144c8746508ef756b856b
    deployed: 5eef47854907f0fdc984a875
    operation: 1
    pins:
    - baf793218ea273268734f1453c8663adf3262261
    pinsOf: ff670a1dad744bb4a370842a
    renderedBy: e369c2215237
    renderedFrom: 4f4144c8746508ef756b856b
    syncedPins:
    - baf793218ea273268734f1453c8663adf3262261
  observedGeneration: 1
  operationState:
    digest: 4f4144c8746508ef756b856b
    finishedAt: "2026-12-25T16:02:04Z"
    id: b999bb52-f8db-4c42-85e6-71b4b4ab1b13-1
    message: 'objects: 1 applied'
    number: 1
    operation:
      initiatedBy:
        automated: true
      sync:
        prune: true
    phase: Succeeded
    pins:
    - baf793218ea273268734f1453c8663adf3262261
    startedAt: "2026-12-25T16:02:04Z"
    syncResult:
      resources:
      - group: rbac.authorization.k8s.io
        kind: ClusterRole
        message: created
        name: shop
        status: Synced
        syncPhase: Sync
        version: v1
      revision: baf793218ea273268734f1453c8663adf3262261
  renderer: e369c2215237
  resources:
  - group: rbac.authorization.k8s.io
    health:
      status: Healthy
    kind: ClusterRole
    name: shop
    status: Synced
    version: v1
  sync:
    revision: baf793218ea273268734f1453c8663adf3262261
    status: Synced
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  creationTimestamp: "2026-12-25T16:02:03Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 1
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          v:"resources-finalizer.argocd.argoproj.io": {}
      f:spec:
        f:destination:
          f:namespace: {}
          f:server: {}
        f:project: {}
        f:source:
          f:path: {}
          f:repoURL: {}
          f:targetRevision: {}
        f:syncPolicy:
          f:automated:
            f:prune: {}
            f:selfHeal: {}
          f:syncOptions: {}
    manager: sandbox
    operation: Apply
    time: "2026-12-25T16:02:03Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:cluster: {}
        f:clusterIdentity: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:health:
          .: {}
          f:lastTransitionTime: {}
          f:message: {}
          f:status: {}
        f:inventory: {}
        f:ledger:
          .: {}
          f:attempted: {}
          f:operation: {}
          f:pins: {}
          f:pinsOf: {}
          f:syncedPins: {}
        f:observedGeneration: {}
        f:operationState:
          .: {}
          f:digest: {}
          f:id: {}
          f:message: {}
          f:number: {}
          f:operation:
            .: {}
            f:initiatedBy:
              .: {}
              f:automated: {}
            f:sync:
              .: {}
              f:prune: {}
          f:phase: {}
          f:pins: {}
          f:startedAt: {}
          f:syncResult:
            .: {}
            f:resources: {}
            f:revision: {}
        f:renderer: {}
        f:resources: {}
        f:sync:
          .: {}
          f:revision: {}
          f:status: {}
    manager: fuzz-8418ff1
    operation: Update
    subresource: status
    time: "2026-12-25T16:02:08Z"
  name: migrating
  namespace: flotilla
  resourceVersion: "290"
  uid: 337a862c-bbc4-4594-972b-683493722e65
spec:
  destination:
    namespace: migrating
    server: https://member.example.invalid
  project: shop
  source:
    path: migrating
    repoURL: http://git.example.invalid/shop.git
    targetRevision: main
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
    - CreateNamespace=true
status:
  cluster: member
  clusterIdentity: 912f643a-f943-4533-8540-c0c81a59496c
  conditions:
  - lastTransitionTime: "2026-12-25T16:02:03Z"
    message: 'waiting for PreSync hook Pod migrating/migrate-b63c748c: the pod has
      not finished'
    observedGeneration: 1
    reason: Syncing
    status: "False"
    type: Ready
  health:
    lastTransitionTime: "2026-12-25T16:02:03Z"
    message: 'ConfigMap migrating/settings: not applied yet'
    status: Missing
  inventory:
  - kind: ConfigMap
    name: settings
    namespace: migrating
  ledger:
    attempted: ba6145f49e363c67b7a2e807
    operation: 1
    pins:
    - baf793218ea273268734f1453c8663adf3262261
    pinsOf: 7db300098a9f808d51e70367
    syncedPins:
    - baf793218ea273268734f1453c8663adf3262261
  observedGeneration: 1
  operationState:
    digest: ba6145f49e363c67b7a2e807
    id: 337a862c-bbc4-4594-972b-683493722e65-1
    message: 'waiting for PreSync hook Pod migrating/migrate-b63c748c: the pod has
      not finished'
    number: 1
    operation:
      initiatedBy:
        automated: true
      sync:
        prune: true
    phase: Running
    pins:
    - baf793218ea273268734f1453c8663adf3262261
    startedAt: "2026-12-25T16:02:03Z"
    syncResult:
      resources:
      - hookPhase: Running
        hookType: PreSync
        kind: Pod
        message: created
        name: migrate-b63c748c
        namespace: migrating
        status: Synced
        syncPhase: PreSync
        version: v1
      revision: baf793218ea273268734f1453c8663adf3262261
  renderer: e369c2215237
  resources:
  - health:
      message: not applied yet
      status: Missing
    kind: ConfigMap
    name: settings
    namespace: migrating
    status: OutOfSync
    version: v1
  sync:
    revision: baf793218ea273268734f1453c8663adf3262261
    status: OutOfSync
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  annotations:
    flotilla.dev/given: 49669e7acca7041721073421
    flotilla.dev/given-spec: 907fd415d40bf2f35a586d3c
  creationTimestamp: "2026-12-25T16:02:03Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 3
  labels:
    env: dev
    flotilla.dev/set: shop
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:flotilla.dev/given: {}
          f:flotilla.dev/given-spec: {}
        f:finalizers:
          .: {}
          v:"resources-finalizer.argocd.argoproj.io": {}
        f:labels:
          .: {}
          f:env: {}
          f:flotilla.dev/set: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"1928794c-585b-4910-8079-15d906ae6c4a"}: {}
      f:spec:
        .: {}
        f:destination:
          .: {}
          f:name: {}
          f:namespace: {}
        f:project: {}
        f:release:
          .: {}
          f:digest: {}
          f:name: {}
          f:revisions: {}
          f:sync: {}
        f:source:
          .: {}
          f:path: {}
          f:repoURL: {}
          f:targetRevision: {}
        f:syncPolicy:
          .: {}
          f:automated:
            .: {}
            f:prune: {}
            f:selfHeal: {}
          f:syncOptions: {}
    manager: flotilla
    operation: Update
    time: "2026-12-25T16:02:10Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:cluster: {}
        f:clusterIdentity: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:health:
          .: {}
          f:lastTransitionTime: {}
          f:status: {}
        f:history: {}
        f:inventory: {}
        f:ledger:
          .: {}
          f:attempted: {}
          f:deployed: {}
          f:operation: {}
          f:renderedBy: {}
          f:renderedFrom: {}
          f:syncedPins: {}
        f:observedGeneration: {}
        f:operationState:
          .: {}
          f:digest: {}
          f:finishedAt: {}
          f:id: {}
          f:message: {}
          f:number: {}
          f:operation:
            .: {}
            f:initiatedBy:
              .: {}
              f:automated: {}
            f:sync:
              .: {}
              f:prune: {}
          f:phase: {}
          f:pins: {}
          f:startedAt: {}
          f:syncResult:
            .: {}
            f:resources: {}
            f:revision: {}
        f:release: {}
        f:renderer: {}
        f:resources: {}
        f:sync:
          .: {}
          f:revision: {}
          f:status: {}
        f:syncedDigest: {}
    manager: fuzz-8418ff1
    operation: Update
    subresource: status
    time: "2026-12-25T16:02:10Z"
  name: shop-dev
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    controller: true
    kind: FleetSet
    name: shop
    uid: 1928794c-585b-4910-8079-15d906ae6c4a
  resourceVersion: "318"
  uid: 25b7cb77-73c3-4077-bf63-d79e2b08eb86
spec:
  destination:
    name: member
    namespace: dev
  project: shop
  release:
    digest: ee7420c1db6d3a5c8f69742a
    name: r3-24109
    revisions:
    - 8b5ff0919424759f65599d9ddd7a368564983a3f
    sync: true
  source:
    path: chart
    repoURL: http://git.example.invalid/shop.git
    targetRevision: main
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
    - CreateNamespace=true
status:
  cluster: member
  clusterIdentity: 912f643a-f943-4533-8540-c0c81a59496c
  conditions:
  - lastTransitionTime: "2026-12-25T16:02:10Z"
    message: Synced and Healthy
    observedGeneration: 3
    reason: Ready
    status: "True"
    type: Ready
  health:
    lastTransitionTime: "2026-12-25T16:02:10Z"
    status: Healthy
  history:
  - deployedAt: "2026-12-25T16:02:05Z"
    id: 1
    release: r1-29776
    revision: baf793218ea273268734f1453c8663adf3262261
  - deployedAt: "2026-12-25T16:02:08Z"
    id: 2
    release: r2-9bd0a
    revision: 13afddc46f9df3f2b77137e087a8ba23a43ea265
  - deployedAt: "2026-12-25T16:02:10Z"
    id: 3
    release: r3-24109
    revision: 8b5ff0919424759f65599d9ddd7a368564983a3f
  inventory:
  - kind: ConfigMap
    name: settings
    namespace: dev
    operation: 3
    sent: Nim64nMPV3LyNKsF
    uid: d0be63a1-5cbf-4786-be5f-ee98c80edf02
  - digest: Z36cCa_N
    kind: Secret
    name: made-up
    namespace: dev
    operation: 3
    sent: _xXH5t05qgQia86X
    uid: 98b5ef5c-7a52-4454-9fe0-a60c1011f3a9
  - digest: MEhVWfyW
    group: batch
    kind: CronJob
    name: report
    namespace: dev
    operation: 1
    sent: SaxOG4rNZzaGgOwv
    uid: 29ad066b-bde4-43d9-8df2-5bbe5279d888
  ledger:
    attempted: f24dfb255a4cf0a7e9dd5c15
    deployed: 11ad28d524933751e161bcbf
    operation: 3
    renderedBy: e369c2215237
    renderedFrom: f24dfb255a4cf0a7e9dd5c15
    syncedPins:
    - 8b5ff0919424759f65599d9ddd7a368564983a3f
  observedGeneration: 3
  operationState:
    digest: f24dfb255a4cf0a7e9dd5c15
    finishedAt: "2026-12-25T16:02:10Z"
    id: 25b7cb77-73c3-4077-bf63-d79e2b08eb86-3
    message: 'objects: 2 applied, 1 run as hooks, 1 deleted'
    number: 3
    operation:
      initiatedBy:
        automated: true
      sync:
        prune: true
    phase: Succeeded
    pins:
    - 8b5ff0919424759f65599d9ddd7a368564983a3f
    startedAt: "2026-12-25T16:02:10Z"
    syncResult:
      resources:
      - hookPhase: Succeeded
        hookType: PreSync
        kind: ConfigMap
        message: succeeded
        name: hook-718cc761
        namespace: dev
        status: Synced
        syncPhase: PreSync
        version: v1
      - kind: Secret
        message: applied
        name: made-up
        namespace: dev
        status: Synced
        syncPhase: Sync
        version: v1
      - kind: ConfigMap
        message: applied
        name: settings
        namespace: dev
        status: Synced
        syncPhase: Sync
        version: v1
      - kind: ServiceAccount
        message: deleted
        name: until-v3
        namespace: dev
        status: Pruned
        syncPhase: Sync
        version: v1
      revision: 8b5ff0919424759f65599d9ddd7a368564983a3f
  release: r3-24109
  renderer: e369c2215237
  resources:
  - health:
      status: Healthy
    kind: ConfigMap
    name: settings
    namespace: dev
    status: Synced
    version: v1
  - health:
      status: Healthy
    kind: Secret
    name: made-up
    namespace: dev
    status: Synced
    version: v1
  - group: batch
    health:
      status: Healthy
    kind: CronJob
    name: report
    namespace: dev
    status: Synced
    version: v1
  sync:
    revision: 8b5ff0919424759f65599d9ddd7a368564983a3f
    status: Synced
  syncedDigest: ee7420c1db6d3a5c8f69742a
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  annotations:
    flotilla.dev/given: 251a6ad7be95caea4e1ab04a
    flotilla.dev/given-spec: 54b513e2a97ef4311e9ef6a8
  creationTimestamp: "2026-12-25T16:02:03Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 3
  labels:
    env: prod
    flotilla.dev/set: shop
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:flotilla.dev/given: {}
          f:flotilla.dev/given-spec: {}
        f:finalizers:
          .: {}
          v:"resources-finalizer.argocd.argoproj.io": {}
        f:labels:
          .: {}
          f:env: {}
          f:flotilla.dev/set: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"1928794c-585b-4910-8079-15d906ae6c4a"}: {}
      f:spec:
        .: {}
        f:destination:
          .: {}
          f:name: {}
          f:namespace: {}
        f:project: {}
        f:release:
          .: {}
          f:digest: {}
          f:name: {}
          f:revisions: {}
          f:sync: {}
        f:source:
          .: {}
          f:path: {}
          f:repoURL: {}
          f:targetRevision: {}
        f:syncPolicy:
          .: {}
          f:automated:
            .: {}
            f:prune: {}
            f:selfHeal: {}
          f:syncOptions: {}
    manager: flotilla
    operation: Update
    time: "2026-12-25T16:02:08Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:cluster: {}
        f:clusterIdentity: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:health:
          .: {}
          f:lastTransitionTime: {}
          f:status: {}
        f:history: {}
        f:inventory: {}
        f:ledger:
          .: {}
          f:attempted: {}
          f:deployed: {}
          f:operation: {}
          f:renderedBy: {}
          f:renderedFrom: {}
          f:syncedPins: {}
        f:observedGeneration: {}
        f:operationState:
          .: {}
          f:digest: {}
          f:finishedAt: {}
          f:id: {}
          f:message: {}
          f:number: {}
          f:operation:
            .: {}
            f:initiatedBy:
              .: {}
              f:automated: {}
            f:sync:
              .: {}
              f:prune: {}
          f:phase: {}
          f:pins: {}
          f:startedAt: {}
          f:syncResult:
            .: {}
            f:resources: {}
            f:revision: {}
        f:release: {}
        f:renderer: {}
        f:resources: {}
        f:sync:
          .: {}
          f:revision: {}
          f:status: {}
        f:syncedDigest: {}
    manager: fuzz-8418ff1
    operation: Update
    subresource: status
    time: "2026-12-25T16:02:09Z"
  name: shop-prod
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    controller: true
    kind: FleetSet
    name: shop
    uid: 1928794c-585b-4910-8079-15d906ae6c4a
  resourceVersion: "303"
  uid: c05d2e41-8461-456b-b248-9688648ef4c0
spec:
  destination:
    name: member
    namespace: prod
  project: shop
  release:
    digest: 9e20bcb2159660900fd77d60
    name: r2-9bd0a
    revisions:
    - 13afddc46f9df3f2b77137e087a8ba23a43ea265
    sync: true
  source:
    path: chart
    repoURL: http://git.example.invalid/shop.git
    targetRevision: main
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
    - CreateNamespace=true
status:
  cluster: member
  clusterIdentity: 912f643a-f943-4533-8540-c0c81a59496c
  conditions:
  - lastTransitionTime: "2026-12-25T16:02:09Z"
    message: Synced and Healthy
    observedGeneration: 3
    reason: Ready
    status: "True"
    type: Ready
  health:
    lastTransitionTime: "2026-12-25T16:02:09Z"
    status: Healthy
  history:
  - deployedAt: "2026-12-25T16:02:06Z"
    id: 1
    release: r1-29776
    revision: baf793218ea273268734f1453c8663adf3262261
  - deployedAt: "2026-12-25T16:02:09Z"
    id: 2
    release: r2-9bd0a
    revision: 13afddc46f9df3f2b77137e087a8ba23a43ea265
  inventory:
  - kind: ConfigMap
    name: settings
    namespace: prod
    operation: 2
    sent: 2xwtzEb7BgvfrXKx
    uid: 2795cb5d-7c6b-4e13-8917-f5800d4fdd8a
  - digest: JXAR7WDM
    kind: Secret
    name: made-up
    namespace: prod
    operation: 2
    sent: pyXQQ9NGavqmcRqa
    uid: 66ef2094-761f-40cd-8d78-63b580567c06
  - kind: ServiceAccount
    name: until-v3
    namespace: prod
    operation: 1
    sent: ehQQQMgt_e40TNr9
    uid: 816581e4-26af-4ad4-af8d-f9c26f34a3f3
  - digest: MEhVWfyW
    group: batch
    kind: CronJob
    name: report
    namespace: prod
    operation: 1
    sent: SaxOG4rNZzaGgOwv
    uid: db24c68b-5261-4251-9a6b-2e319b246bfd
  ledger:
    attempted: 487fb7870c38642d8ebe2ef8
    deployed: b7b4e1f29ac74204b20dd958
    operation: 2
    renderedBy: e369c2215237
    renderedFrom: 487fb7870c38642d8ebe2ef8
    syncedPins:
    - 13afddc46f9df3f2b77137e087a8ba23a43ea265
  observedGeneration: 3
  operationState:
    digest: 487fb7870c38642d8ebe2ef8
    finishedAt: "2026-12-25T16:02:09Z"
    id: c05d2e41-8461-456b-b248-9688648ef4c0-2
    message: 'objects: 2 applied, 1 run as hooks'
    number: 2
    operation:
      initiatedBy:
        automated: true
      sync:
        prune: true
    phase: Succeeded
    pins:
    - 13afddc46f9df3f2b77137e087a8ba23a43ea265
    startedAt: "2026-12-25T16:02:09Z"
    syncResult:
      resources:
      - hookPhase: Succeeded
        hookType: PreSync
        kind: ConfigMap
        message: succeeded
        name: hook-e8f6e4ee
        namespace: prod
        status: Synced
        syncPhase: PreSync
        version: v1
      - kind: Secret
        message: applied
        name: made-up
        namespace: prod
        status: Synced
        syncPhase: Sync
        version: v1
      - kind: ConfigMap
        message: applied
        name: settings
        namespace: prod
        status: Synced
        syncPhase: Sync
        version: v1
      revision: 13afddc46f9df3f2b77137e087a8ba23a43ea265
  release: r2-9bd0a
  renderer: e369c2215237
  resources:
  - health:
      status: Healthy
    kind: ConfigMap
    name: settings
    namespace: prod
    status: Synced
    version: v1
  - health:
      status: Healthy
    kind: Secret
    name: made-up
    namespace: prod
    status: Synced
    version: v1
  - group: batch
    health:
      status: Healthy
    kind: CronJob
    name: report
    namespace: prod
    status: Synced
    version: v1
  - health:
      status: Healthy
    kind: ServiceAccount
    name: until-v3
    namespace: prod
    status: Synced
    version: v1
  sync:
    revision: 13afddc46f9df3f2b77137e087a8ba23a43ea265
    status: Synced
  syncedDigest: 9e20bcb2159660900fd77d60
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApproval
metadata:
  creationTimestamp: "2026-12-25T16:02:05Z"
  generation: 1
  labels:
    flotilla.dev/set: shop
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/set: {}
      f:spec:
        .: {}
        f:reason: {}
        f:release: {}
        f:set: {}
        f:step: {}
        f:user: {}
    manager: fuzz-8418ff1
    operation: Update
    time: "2026-12-25T16:02:05Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
    manager: fuzz-8418ff1
    operation: Update
    subresource: status
    time: "2026-12-25T16:02:05Z"
  name: shop-approve-1798214525899
  namespace: flotilla
  resourceVersion: "266"
  uid: 6bbcbf4c-0887-4aa5-8b6a-98dd6332ed96
spec:
  reason: dev looks well
  release: r1-29776
  set: shop
  step: prod
  user: sandbox:admin
status:
  conditions:
  - lastTransitionTime: "2026-12-25T16:02:05Z"
    message: ""
    observedGeneration: 1
    reason: Done
    status: "True"
    type: Ready
  observedGeneration: 1
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApproval
metadata:
  creationTimestamp: "2026-12-25T16:02:08Z"
  generation: 1
  labels:
    flotilla.dev/set: shop
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/set: {}
      f:spec:
        .: {}
        f:reason: {}
        f:release: {}
        f:set: {}
        f:step: {}
        f:user: {}
    manager: fuzz-8418ff1
    operation: Update
    time: "2026-12-25T16:02:08Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
    manager: fuzz-8418ff1
    operation: Update
    subresource: status
    time: "2026-12-25T16:02:08Z"
  name: shop-approve-1798214528738
  namespace: flotilla
  resourceVersion: "296"
  uid: f4254358-3e7b-44fd-a238-48f040fe6ee1
spec:
  reason: dev looks well
  release: r2-9bd0a
  set: shop
  step: prod
  user: sandbox:admin
status:
  conditions:
  - lastTransitionTime: "2026-12-25T16:02:08Z"
    message: ""
    observedGeneration: 1
    reason: Done
    status: "True"
    type: Ready
  observedGeneration: 1
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetCluster
metadata:
  annotations:
    flotilla.dev/origin: hub
  creationTimestamp: "2026-12-25T16:02:02Z"
  generation: 1
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:flotilla.dev/origin: {}
      f:spec:
        .: {}
        f:server: {}
    manager: Go-http-client
    operation: Update
    time: "2026-12-25T16:02:02Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:epoch: {}
        f:incarnation: {}
        f:owner: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2026-12-25T16:02:02Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:checkedEpoch: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:connection:
          .: {}
          f:state: {}
        f:identity: {}
        f:kubernetesVersion: {}
        f:observedGeneration: {}
    manager: fuzz-8418ff1
    operation: Update
    subresource: status
    time: "2026-12-25T16:02:02Z"
  name: in-cluster
  namespace: flotilla
  resourceVersion: "230"
  uid: b1359747-770e-43da-a294-4d5b45f70aca
spec:
  server: https://kubernetes.default.svc
status:
  checkedEpoch: 1
  conditions:
  - lastTransitionTime: "2026-12-25T16:02:02Z"
    message: the cluster is connected
    observedGeneration: 1
    reason: Connected
    status: "True"
    type: Ready
  connection:
    state: Connected
  epoch: 1
  identity: cf779085-b220-4656-8f28-42881b0094ce
  incarnation: j5nsfop3pgt21.1
  kubernetesVersion: v1.34.3
  observedGeneration: 1
  owner: r0
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetCluster
metadata:
  annotations:
    flotilla.dev/origin: argocd
  creationTimestamp: "2026-12-25T16:02:02Z"
  generation: 1
  labels:
    argocd.argoproj.io/secret-type: cluster
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:flotilla.dev/origin: {}
        f:labels:
          .: {}
          f:argocd.argoproj.io/secret-type: {}
      f:spec:
        .: {}
        f:name: {}
        f:secretRef:
          .: {}
          f:name: {}
        f:server: {}
    manager: Go-http-client
    operation: Update
    time: "2026-12-25T16:02:02Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:epoch: {}
        f:incarnation: {}
        f:owner: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2026-12-25T16:02:02Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:checkedEpoch: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:connection:
          .: {}
          f:state: {}
        f:identity: {}
        f:kubernetesVersion: {}
        f:observedGeneration: {}
        f:scope:
          .: {}
          f:server: {}
          f:turn: {}
        f:weight: {}
    manager: fuzz-8418ff1
    operation: Update
    subresource: status
    time: "2026-12-25T16:02:04Z"
  name: member
  namespace: flotilla
  resourceVersion: "251"
  uid: 559ea2cb-fccc-46ee-8878-2816e39af108
spec:
  name: member
  secretRef:
    name: member
  server: https://member.example.invalid
status:
  checkedEpoch: 1
  conditions:
  - lastTransitionTime: "2026-12-25T16:02:03Z"
    message: the cluster is connected
    observedGeneration: 1
    reason: Connected
    status: "True"
    type: Ready
  connection:
    state: Connected
  epoch: 1
  identity: 912f643a-f943-4533-8540-c0c81a59496c
  incarnation: j5nsfop3pgt21.1
  kubernetesVersion: v1.34.3
  observedGeneration: 1
  owner: r0
  scope:
    server: https://member.example.invalid
    turn: 1
  weight: 1
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetProject
metadata:
  creationTimestamp: "2026-12-25T16:02:02Z"
  generation: 1
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:clusterResourceWhitelist: {}
        f:destinations: {}
        f:sourceRepos: {}
    manager: sandbox
    operation: Apply
    time: "2026-12-25T16:02:02Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
    manager: Go-http-client
    operation: Update
    subresource: status
    time: "2026-12-25T16:02:02Z"
  name: shop
  namespace: flotilla
  resourceVersion: "231"
  uid: 79ab0c54-f6a7-4405-873a-606011727c9f
spec:
  clusterResourceWhitelist:
  - group: '*'
    kind: '*'
  destinations:
  - name: member
    namespace: '*'
  sourceRepos:
  - http://git.example.invalid/shop.git
status:
  conditions:
  - lastTransitionTime: "2026-12-25T16:02:02Z"
    message: ""
    observedGeneration: 1
    reason: InForce
    status: "True"
    type: Ready
  observedGeneration: 1
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata:
  annotations:
    flotilla.dev/refresh: "2026-12-25T16:02:09.799911622Z"
  creationTimestamp: "2026-12-25T16:02:02Z"
  finalizers:
  - flotilla.dev/apps
  generation: 1
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:generators: {}
        f:goTemplate: {}
        f:strategy:
          f:rollingSync:
            f:steps: {}
          f:type: {}
        f:template:
          f:metadata:
            f:labels:
              f:env: {}
            f:name: {}
          f:spec:
            f:destination:
              f:name: {}
              f:namespace: {}
            f:project: {}
            f:source:
              f:path: {}
              f:repoURL: {}
              f:targetRevision: {}
            f:syncPolicy:
              f:automated:
                f:prune: {}
                f:selfHeal: {}
              f:syncOptions: {}
    manager: sandbox
    operation: Apply
    time: "2026-12-25T16:02:02Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:epoch: {}
        f:incarnation: {}
        f:owner: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2026-12-25T16:02:02Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"flotilla.dev/apps": {}
    manager: fuzz-8418ff1
    operation: Update
    time: "2026-12-25T16:02:03Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:flotilla.dev/refresh: {}
    manager: fuzz-stored.test
    operation: Update
    time: "2026-12-25T16:02:09Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:actions: {}
        f:apps: {}
        f:completedRelease: {}
        f:conditions:
          .: {}
          k:{"type":"ErrorOccurred"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"ParametersGenerated"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"ResourcesUpToDate"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"RolloutProgressing"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:history: {}
        f:latestRelease: {}
        f:notifications: {}
        f:observedGeneration: {}
        f:observedRefresh: {}
        f:phase: {}
        f:proved: {}
        f:release: {}
        f:revisions: {}
        f:steps: {}
        f:waitingFor:
          .: {}
          f:message: {}
          f:reason: {}
          f:since: {}
          f:step: {}
    manager: fuzz-8418ff1
    operation: Update
    subresource: status
    time: "2026-12-25T16:02:12Z"
  name: shop
  namespace: flotilla
  resourceVersion: "331"
  uid: 1928794c-585b-4910-8079-15d906ae6c4a
spec:
  generators:
  - list:
      elements:
      - env: dev
      - env: prod
  goTemplate: true
  strategy:
    rollingSync:
      steps:
      - matchExpressions:
        - key: env
          operator: In
          values:
          - dev
        name: dev
      - approval: true
        matchExpressions:
        - key: env
          operator: In
          values:
          - prod
        name: prod
    type: RollingSync
  template:
    metadata:
      labels:
        env: '{{.env}}'
      name: shop-{{.env}}
    spec:
      destination:
        name: member
        namespace: '{{.env}}'
      project: shop
      source:
        path: chart
        repoURL: http://git.example.invalid/shop.git
        targetRevision: main
      syncPolicy:
        automated:
          prune: true
          selfHeal: true
        syncOptions:
        - CreateNamespace=true
status:
  actions:
  - action: Approve
    at: "2026-12-25T16:02:05Z"
    reason: dev looks well
    release: r1-29776
    step: prod
    uid: 6bbcbf4c-0887-4aa5-8b6a-98dd6332ed96
    user: sandbox:admin
  - action: Approve
    at: "2026-12-25T16:02:08Z"
    reason: dev looks well
    release: r2-9bd0a
    step: prod
    uid: f4254358-3e7b-44fd-a238-48f040fe6ee1
    user: sandbox:admin
  - action: Pause
    at: "2026-12-25T16:02:11Z"
    reason: lunch
    release: r3-24109
    uid: 18edca34-e39b-4e3b-bb13-6bab0f35ff9a
    user: sandbox:admin
  - action: Resume
    at: "2026-12-25T16:02:12Z"
    release: r3-24109
    uid: 797e9555-2fd9-4df6-b47d-244469ac7919
    user: sandbox:admin
  apps: 2
  completedRelease: r2-9bd0a
  conditions:
  - lastTransitionTime: "2026-12-25T16:02:10Z"
    message: step prod waits for approval of release r3-24109
    observedGeneration: 1
    reason: Approval
    status: "False"
    type: Ready
  - lastTransitionTime: "2026-12-25T16:02:10Z"
    message: ""
    observedGeneration: 1
    reason: Blocked
    status: "False"
    type: RolloutProgressing
  - lastTransitionTime: "2026-12-25T16:02:10Z"
    message: ""
    observedGeneration: 1
    reason: Blocked
    status: "False"
    type: ResourcesUpToDate
  - lastTransitionTime: "2026-12-25T16:02:03Z"
    message: ""
    observedGeneration: 1
    reason: NoError
    status: "False"
    type: ErrorOccurred
  - lastTransitionTime: "2026-12-25T16:02:03Z"
    message: ""
    observedGeneration: 1
    reason: Generated
    status: "True"
    type: ParametersGenerated
  epoch: 1
  history:
  - completedAt: "2026-12-25T16:02:06Z"
    createdAt: "2026-12-25T16:02:03Z"
    name: r1-29776
    outcome: Completed
    revisions:
    - baf793218ea273268734f1453c8663adf3262261
  - completedAt: "2026-12-25T16:02:09Z"
    createdAt: "2026-12-25T16:02:07Z"
    name: r2-9bd0a
    outcome: Completed
    revisions:
    - 13afddc46f9df3f2b77137e087a8ba23a43ea265
  - createdAt: "2026-12-25T16:02:10Z"
    name: r3-24109
    revisions:
    - 8b5ff0919424759f65599d9ddd7a368564983a3f
  incarnation: j5nsfop3pgt21.1
  latestRelease: r3-24109
  notifications:
  - at: "2026-12-25T16:02:03Z"
    event: Started
    id: 341f8befa0e8ca46c1236b7c
    release: r1-29776
  - at: "2026-12-25T16:02:05Z"
    event: WaitingForApproval
    id: 285e12aab3135c17eb931d2f
    message: step prod waits for approval of release r1-29776
    release: r1-29776
    step: prod
  - at: "2026-12-25T16:02:06Z"
    event: Completed
    id: 8c6ae7ea79ceb1645e414e61
    release: r1-29776
  - at: "2026-12-25T16:02:07Z"
    event: Started
    id: e6494083a20afbfcc82e7852
    release: r2-9bd0a
  - at: "2026-12-25T16:02:08Z"
    event: WaitingForApproval
    id: 88b2ef99f66dcc7295646b6f
    message: step prod waits for approval of release r2-9bd0a
    release: r2-9bd0a
    step: prod
  - at: "2026-12-25T16:02:09Z"
    event: Completed
    id: 7454412a8542a070f78f38c1
    release: r2-9bd0a
  - at: "2026-12-25T16:02:10Z"
    event: Started
    id: 64f20c2c715e62482cbdfba3
    release: r3-24109
  - at: "2026-12-25T16:02:10Z"
    event: WaitingForApproval
    id: 583ea0be210bfc5221b379a4
    message: step prod waits for approval of release r3-24109
    release: r3-24109
    step: prod
  observedGeneration: 1
  observedRefresh: "2026-12-25T16:02:09.799911622Z"
  owner: r0
  phase: Blocked
  proved: 1
  release: r3-24109
  revisions:
  - repoURL: http://git.example.invalid/shop
    revision: 8b5ff0919424759f65599d9ddd7a368564983a3f
    targetRevision: main
  steps:
  - apps: 1
    completedRelease: r3-24109
    hadApps: true
    name: dev
    phase: Completed
    proved: 1
    selector: env in (dev)
    updated: 1
    verified: true
  - apps: 1
    completedRelease: r2-9bd0a
    hadApps: true
    name: prod
    phase: Blocked
    proved: 0
    selector: env in (prod)
    updated: 0
  waitingFor:
    message: step prod waits for approval of release r3-24109
    reason: Approval
    since: "2026-12-25T16:02:12Z"
    step: prod
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetSuspension
metadata:
  creationTimestamp: "2026-12-25T16:02:13Z"
  generation: 1
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
    manager: Go-http-client
    operation: Update
    subresource: status
    time: "2026-12-25T16:02:13Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        .: {}
        f:app: {}
        f:reason: {}
        f:user: {}
    manager: fuzz-8418ff1
    operation: Update
    time: "2026-12-25T16:02:13Z"
  name: suspension-1798214533290978
  namespace: flotilla
  resourceVersion: "334"
  uid: 4d4e2f59-0722-437d-9988-54eb2485c243
spec:
  app: frozen
  reason: an incident
  user: sandbox:admin
status:
  conditions:
  - lastTransitionTime: "2026-12-25T16:02:13Z"
    message: 'app frozen is suspended by sandbox:admin: an incident'
    observedGeneration: 1
    reason: InForce
    status: "True"
    type: Ready
  observedGeneration: 1
