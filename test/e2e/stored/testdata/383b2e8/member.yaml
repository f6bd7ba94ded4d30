---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T19:04:18Z"
  labels:
    kubernetes.io/metadata.name: changed
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:18Z"
  name: changed
  resourceVersion: "194"
  uid: 46399ff8-a542-425e-ae9b-92245e155b27
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T19:04:18Z"
  labels:
    kubernetes.io/metadata.name: data
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:18Z"
  name: data
  resourceVersion: "188"
  uid: 6b9e4aff-1aef-49a6-ad9f-5de30fe3bfa7
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T19:04:18Z"
  labels:
    kubernetes.io/metadata.name: deleted
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:18Z"
  name: deleted
  resourceVersion: "187"
  uid: e65d77b3-f7a6-4213-a291-ca1d65c6990e
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T19:04:19Z"
  labels:
    kubernetes.io/metadata.name: dev
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:19Z"
  name: dev
  resourceVersion: "201"
  uid: 50581717-eaab-4116-9f0f-18385255c894
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T19:04:18Z"
  labels:
    kubernetes.io/metadata.name: frozen
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:18Z"
  name: frozen
  resourceVersion: "198"
  uid: 5999f296-d6a7-4880-824b-25880876a77f
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    recorded: "true"
  creationTimestamp: "2027-01-02T19:04:15Z"
  labels:
    kubernetes.io/metadata.name: kube-system
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: kube-apiserver
    operation: Update
    time: "2027-01-02T19:04:15Z"
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:recorded: {}
    manager: stored.test
    operation: Update
    time: "2027-01-02T19:04:27Z"
  name: kube-system
  resourceVersion: "233"
  uid: 0e307609-8f23-45a3-a631-aef3d0f4c9db
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T19:04:21Z"
  labels:
    kubernetes.io/metadata.name: linked
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:21Z"
  name: linked
  resourceVersion: "226"
  uid: faace5b4-ae2f-4429-8480-f6d0e73e1473
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T19:04:18Z"
  labels:
    kubernetes.io/metadata.name: migrating
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:18Z"
  name: migrating
  resourceVersion: "189"
  uid: ab9e2638-7866-456c-bb6b-b83a72c99095
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T19:04:21Z"
  labels:
    kubernetes.io/metadata.name: plugged
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:21Z"
  name: plugged
  resourceVersion: "227"
  uid: 589ea994-a3e1-420d-84d1-23fbe90387fe
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T19:04:19Z"
  labels:
    kubernetes.io/metadata.name: prod
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:19Z"
  name: prod
  resourceVersion: "208"
  uid: 44196908-06e2-4772-823d-689aedd57518
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T19:04:18Z"
  labels:
    kubernetes.io/metadata.name: same
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:18Z"
  name: same
  resourceVersion: "192"
  uid: 8f791c6a-c69d-4518-87da-5db2202cdbd9
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
data:
  30f8dcecd8914f58788095ec10c73b8f: jwanw4ZNFVJnGCNl {"app":"227db339-f79c-4b77-b104-b51b37604f22","created":1798916657,"operation":2,"identity":"0b537f79-f14b-4159-9010-539e7fd78cac","at":1798916661}
  c4e1d2241244276c73cbe05df9d46682: L5st51AzvRKl84lP {"app":"99b4f36f-475d-44ee-bc4b-3b6f2814072c","created":1798916657,"operation":2,"whole":true,"identity":"0b537f79-f14b-4159-9010-539e7fd78cac","at":1798916659}
  format: ov-EI99LmYgg_Osp 1
kind: ConfigMap
metadata:
  creationTimestamp: "2027-01-02T19:04:19Z"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:30f8dcecd8914f58788095ec10c73b8f: {}
        f:c4e1d2241244276c73cbe05df9d46682: {}
        f:format: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:21Z"
  name: flotilla-deletions-ntvoasconvdd
  namespace: kube-system
  resourceVersion: "231"
  uid: 6670a3a9-6f17-4f39-877f-2f554b436a6e
---
apiVersion: v1
data:
  version: v3
kind: ConfigMap
metadata:
  annotations:
    flotilla.dev/basis: 1 3 3 da828fd3f7278872466d9990
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/parts-changed 3 /ConfigMap/changed/settings
  creationTimestamp: "2027-01-02T19:04:18Z"
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:version: {}
      f:metadata:
        f:annotations:
          f:flotilla.dev/basis: {}
          f:flotilla.dev/mark: {}
        f:labels:
          f:flotilla.dev/managed: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:21Z"
  name: settings
  namespace: changed
  resourceVersion: "221"
  uid: 8accf31f-f7c9-4211-ac27-24a9f8d163b6
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/data 1 /ConfigMap/data/settings
  creationTimestamp: "2027-01-02T19:04:18Z"
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:flotilla.dev/mark: {}
        f:labels:
          f:flotilla.dev/managed: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:18Z"
  name: settings
  namespace: data
  resourceVersion: "190"
  uid: 4c98a4ca-abad-42b8-8007-f7a9125a87f1
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: 5aeba8a0-a54d-45f6-a09f-fb1f11b60855-3 PreSync 0
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/shop-dev 3 /ConfigMap/dev/hook-3b96c193
  creationTimestamp: "2027-01-02T19:04:21Z"
  generateName: hook-
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:argocd.argoproj.io/hook: {}
          f:flotilla.dev/hook-run: {}
          f:flotilla.dev/mark: {}
        f:generateName: {}
        f:labels:
          f:flotilla.dev/managed: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:21Z"
  name: hook-3b96c193
  namespace: dev
  resourceVersion: "222"
  uid: 89ac1ea1-7e9d-4418-8be5-f75046cfe447
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: 5aeba8a0-a54d-45f6-a09f-fb1f11b60855-2 PreSync 0
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/shop-dev 2 /ConfigMap/dev/hook-4dba88e9
  creationTimestamp: "2027-01-02T19:04:20Z"
  generateName: hook-
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:argocd.argoproj.io/hook: {}
          f:flotilla.dev/hook-run: {}
          f:flotilla.dev/mark: {}
        f:generateName: {}
        f:labels:
          f:flotilla.dev/managed: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:20Z"
  name: hook-4dba88e9
  namespace: dev
  resourceVersion: "215"
  uid: de31b09f-ed69-47c4-8bef-7a7a0191bfab
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: 5aeba8a0-a54d-45f6-a09f-fb1f11b60855-1 PreSync 0
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/shop-dev 1 /ConfigMap/dev/hook-a4011c89
  creationTimestamp: "2027-01-02T19:04:19Z"
  generateName: hook-
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:argocd.argoproj.io/hook: {}
          f:flotilla.dev/hook-run: {}
          f:flotilla.dev/mark: {}
        f:generateName: {}
        f:labels:
          f:flotilla.dev/managed: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:19Z"
  name: hook-a4011c89
  namespace: dev
  resourceVersion: "202"
  uid: c57e63f5-5f32-4a07-b37c-e4c1cd880efc
---
apiVersion: v1
data:
  version: v3
kind: ConfigMap
metadata:
  annotations:
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/shop-dev 3 /ConfigMap/dev/settings
  creationTimestamp: "2027-01-02T19:04:19Z"
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:version: {}
      f:metadata:
        f:annotations:
          f:flotilla.dev/mark: {}
        f:labels:
          f:flotilla.dev/managed: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:21Z"
  name: settings
  namespace: dev
  resourceVersion: "223"
  uid: 7bec6283-84f7-414f-99e8-a0af7232748e
---
apiVersion: v1
data:
  version: served
kind: ConfigMap
metadata:
  annotations:
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/linked-app 1 /ConfigMap/linked/settings
  creationTimestamp: "2027-01-02T19:04:21Z"
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:version: {}
      f:metadata:
        f:annotations:
          f:flotilla.dev/mark: {}
        f:labels:
          f:flotilla.dev/managed: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:21Z"
  name: settings
  namespace: linked
  resourceVersion: "229"
  uid: fcc908e6-5874-4f57-b3ae-5d7f2cd613bd
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: 62db430f-155c-476a-9398-ac76e925875d-1 PreSync 0
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/plugged 1 /ConfigMap/plugged/hook-0d71e722
  creationTimestamp: "2027-01-02T19:04:21Z"
  generateName: hook-
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:argocd.argoproj.io/hook: {}
          f:flotilla.dev/hook-run: {}
          f:flotilla.dev/mark: {}
        f:generateName: {}
        f:labels:
          f:flotilla.dev/managed: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:21Z"
  name: hook-0d71e722
  namespace: plugged
  resourceVersion: "228"
  uid: 6a2eb0ff-c681-4cd8-9c23-ccd089fdc734
---
apiVersion: v1
data:
  version: recorded
kind: ConfigMap
metadata:
  annotations:
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/plugged 1 /ConfigMap/plugged/settings
  creationTimestamp: "2027-01-02T19:04:21Z"
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:version: {}
      f:metadata:
        f:annotations:
          f:flotilla.dev/mark: {}
        f:labels:
          f:flotilla.dev/managed: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:21Z"
  name: settings
  namespace: plugged
  resourceVersion: "230"
  uid: f12243a7-4640-4bce-9119-a590994f427d
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: 46d6979b-e046-4790-a89c-46c47451a079-2 PreSync 0
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/shop-prod 2 /ConfigMap/prod/hook-041ab62e
  creationTimestamp: "2027-01-02T19:04:20Z"
  generateName: hook-
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:argocd.argoproj.io/hook: {}
          f:flotilla.dev/hook-run: {}
          f:flotilla.dev/mark: {}
        f:generateName: {}
        f:labels:
          f:flotilla.dev/managed: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:20Z"
  name: hook-041ab62e
  namespace: prod
  resourceVersion: "218"
  uid: 433e09dc-3086-472f-a06e-0d52cb4b1c3a
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: 46d6979b-e046-4790-a89c-46c47451a079-1 PreSync 0
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/shop-prod 1 /ConfigMap/prod/hook-e06ea3b6
  creationTimestamp: "2027-01-02T19:04:19Z"
  generateName: hook-
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:argocd.argoproj.io/hook: {}
          f:flotilla.dev/hook-run: {}
          f:flotilla.dev/mark: {}
        f:generateName: {}
        f:labels:
          f:flotilla.dev/managed: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:19Z"
  name: hook-e06ea3b6
  namespace: prod
  resourceVersion: "209"
  uid: c4aa751d-18a5-4413-8ef8-8462fc579e95
---
apiVersion: v1
data:
  version: v2
kind: ConfigMap
metadata:
  annotations:
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/shop-prod 2 /ConfigMap/prod/settings
  creationTimestamp: "2027-01-02T19:04:19Z"
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:version: {}
      f:metadata:
        f:annotations:
          f:flotilla.dev/mark: {}
        f:labels:
          f:flotilla.dev/managed: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:20Z"
  name: settings
  namespace: prod
  resourceVersion: "219"
  uid: d3584f72-ae53-439e-befc-47d953f48900
---
apiVersion: v1
data:
  version: v1
kind: ConfigMap
metadata:
  annotations:
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/parts-same 1 /ConfigMap/same/settings
  creationTimestamp: "2027-01-02T19:04:18Z"
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:version: {}
      f:metadata:
        f:annotations:
          f:flotilla.dev/mark: {}
        f:labels:
          f:flotilla.dev/managed: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:18Z"
  name: settings
  namespace: same
  resourceVersion: "195"
  uid: 65ce2093-deda-40bd-9537-7c167108de2e
---
apiVersion: v1
data:
  word: dkt6RGhHN2c0RHZv
kind: Secret
metadata:
  annotations:
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/shop-dev 1 /Secret/dev/made-up
  creationTimestamp: "2027-01-02T19:04:19Z"
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:word: {}
      f:metadata:
        f:annotations:
          f:flotilla.dev/mark: {}
        f:labels:
          f:flotilla.dev/managed: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:19Z"
  name: made-up
  namespace: dev
  resourceVersion: "205"
  uid: 7d6a4b8b-1627-4cab-ab01-084cfa866436
type: Opaque
---
apiVersion: v1
data:
  word: RFZwNHJSRFZjaDRS
kind: Secret
metadata:
  annotations:
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/shop-prod 1 /Secret/prod/made-up
  creationTimestamp: "2027-01-02T19:04:19Z"
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:word: {}
      f:metadata:
        f:annotations:
          f:flotilla.dev/mark: {}
        f:labels:
          f:flotilla.dev/managed: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:19Z"
  name: made-up
  namespace: prod
  resourceVersion: "211"
  uid: 25bc6170-31f4-43d8-a662-279b69cbf9e4
type: Opaque
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/shop-prod 1 /ServiceAccount/prod/until-v3
  creationTimestamp: "2027-01-02T19:04:19Z"
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:flotilla.dev/mark: {}
        f:labels:
          f:flotilla.dev/managed: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:19Z"
  name: until-v3
  namespace: prod
  resourceVersion: "210"
  uid: b61b4656-b18f-4413-a736-991ed2168ce2
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: ed2ab34e-6a1e-45c8-99f7-508d0a500acf-1 PreSync 0
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/migrating 1 /Pod/migrating/migrate-e11687ae
  creationTimestamp: "2027-01-02T19:04:18Z"
  finalizers:
  - flotilla.dev/hook
  generateName: migrate-
  generation: 1
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:argocd.argoproj.io/hook: {}
          f:flotilla.dev/hook-run: {}
          f:flotilla.dev/mark: {}
        f:finalizers:
          v:"flotilla.dev/hook": {}
        f:generateName: {}
        f:labels:
          f:flotilla.dev/managed: {}
      f:spec:
        f:containers:
          k:{"name":"main"}:
            .: {}
            f:image: {}
            f:name: {}
        f:restartPolicy: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:18Z"
  name: migrate-e11687ae
  namespace: migrating
  resourceVersion: "196"
  uid: fcc34ba7-b93e-431f-9311-61f3f2314f2f
spec:
  containers:
  - image: migrate
    imagePullPolicy: Always
    name: main
    resources: {}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Never
  schedulerName: default-scheduler
  securityContext: {}
  terminationGracePeriodSeconds: 30
  tolerations:
  - effect: NoExecute
    key: node.kubernetes.io/not-ready
    operator: Exists
    tolerationSeconds: 300
  - effect: NoExecute
    key: node.kubernetes.io/unreachable
    operator: Exists
    tolerationSeconds: 300
status:
  phase: Pending
  qosClass: BestEffort
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/data 1 /PersistentVolumeClaim/data/data
  creationTimestamp: "2027-01-02T19:04:18Z"
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:flotilla.dev/mark: {}
        f:labels:
          f:flotilla.dev/managed: {}
      f:spec:
        f:accessModes: {}
        f:resources:
          f:requests:
            f:storage: {}
        f:volumeName: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:18Z"
  name: data
  namespace: data
  resourceVersion: "191"
  uid: feeb1fac-c359-420d-b9cf-7cc9a4851604
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  volumeMode: Filesystem
  volumeName: disk
status:
  phase: Pending
---
apiVersion: batch/v1
kind: CronJob
metadata:
  annotations:
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/shop-dev 3 batch/CronJob/dev/report
  creationTimestamp: "2027-01-02T19:04:19Z"
  generation: 3
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: batch/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:flotilla.dev/mark: {}
        f:labels:
          f:flotilla.dev/managed: {}
      f:spec:
        f:jobTemplate:
          f:spec:
            f:template:
              f:spec:
                f:containers:
                  k:{"name":"main"}:
                    .: {}
                    f:image: {}
                    f:name: {}
                    f:resources:
                      f:requests:
                        f:cpu: {}
                f:restartPolicy: {}
        f:schedule: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:21Z"
  name: report
  namespace: dev
  resourceVersion: "224"
  uid: 642801ed-ca8d-4fc8-8ba0-475449bd4747
spec:
  concurrencyPolicy: Allow
  failedJobsHistoryLimit: 1
  jobTemplate:
    metadata: {}
    spec:
      template:
        metadata: {}
        spec:
          containers:
          - image: report:v3
            imagePullPolicy: IfNotPresent
            name: main
            resources:
              requests:
                cpu: 500m
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Never
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
  schedule: '@daily'
  successfulJobsHistoryLimit: 3
  suspend: false
status: {}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  annotations:
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/shop-prod 2 batch/CronJob/prod/report
  creationTimestamp: "2027-01-02T19:04:19Z"
  generation: 2
  labels:
    flotilla.dev/managed: "true"
  managedFields:
  - apiVersion: batch/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:flotilla.dev/mark: {}
        f:labels:
          f:flotilla.dev/managed: {}
      f:spec:
        f:jobTemplate:
          f:spec:
            f:template:
              f:spec:
                f:containers:
                  k:{"name":"main"}:
                    .: {}
                    f:image: {}
                    f:name: {}
                    f:resources:
                      f:requests:
                        f:cpu: {}
                f:restartPolicy: {}
        f:schedule: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:20Z"
  name: report
  namespace: prod
  resourceVersion: "220"
  uid: 095f6d9e-a59e-4056-8ef2-442dc7a481e6
spec:
  concurrencyPolicy: Allow
  failedJobsHistoryLimit: 1
  jobTemplate:
    metadata: {}
    spec:
      template:
        metadata: {}
        spec:
          containers:
          - image: report:v2
            imagePullPolicy: IfNotPresent
            name: main
            resources:
              requests:
                cpu: 500m
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Never
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
  schedule: '@daily'
  successfulJobsHistoryLimit: 3
  suspend: false
status: {}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    flotilla.dev/mark: 1 ntvoasconvdd flotilla/frozen 1 rbac.authorization.k8s.io/ClusterRole//shop
  creationTimestamp: "2027-01-02T19:04:19Z"
  labels:
    flotilla.dev/managed: "true"
    team: shop
  managedFields:
  - apiVersion: rbac.authorization.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:flotilla.dev/mark: {}
        f:labels:
          f:flotilla.dev/managed: {}
          f:team: {}
    manager: flotilla
    operation: Apply
    time: "2027-01-02T19:04:19Z"
  name: shop
  resourceVersion: "199"
  uid: b7e4bf94-520a-4836-8512-1854c14ea8a6
rules: null
