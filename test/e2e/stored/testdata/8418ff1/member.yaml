---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-25T16:02:04Z"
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
    time: "2026-12-25T16:02:04Z"
  name: dev
  resourceVersion: "191"
  uid: 3bcf7b9e-3586-4cd0-bb7a-9783afd1e14c
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-25T16:02:04Z"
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
    time: "2026-12-25T16:02:04Z"
  name: frozen
  resourceVersion: "189"
  uid: 47c26a60-8a93-44bc-8ca8-ae31ca6ffeb2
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
  creationTimestamp: "2026-12-25T16:01:57Z"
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
    time: "2026-12-25T16:01:57Z"
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:recorded: {}
    manager: fuzz-stored.test
    operation: Update
    time: "2026-12-25T16:02:14Z"
  name: kube-system
  resourceVersion: "214"
  uid: 912f643a-f943-4533-8540-c0c81a59496c
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-25T16:02:03Z"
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
    time: "2026-12-25T16:02:03Z"
  name: migrating
  resourceVersion: "187"
  uid: d3770452-b633-407f-90c1-2672f6e8893f
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-25T16:02:06Z"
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
    time: "2026-12-25T16:02:06Z"
  name: prod
  resourceVersion: "197"
  uid: 02575617-d9d3-43ed-9b62-36d118e6fb96
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: 25b7cb77-73c3-4077-bf63-d79e2b08eb86-1 PreSync 0
    flotilla.dev/mark: 1 jhf7d7nfta7i flotilla/shop-dev 1 /ConfigMap/dev/hook-336ed390
  creationTimestamp: "2026-12-25T16:02:05Z"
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
    time: "2026-12-25T16:02:05Z"
  name: hook-336ed390
  namespace: dev
  resourceVersion: "192"
  uid: 1187e698-543a-436c-975c-df50cbf38335
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: 25b7cb77-73c3-4077-bf63-d79e2b08eb86-3 PreSync 0
    flotilla.dev/mark: 1 jhf7d7nfta7i flotilla/shop-dev 3 /ConfigMap/dev/hook-718cc761
  creationTimestamp: "2026-12-25T16:02:10Z"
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
    time: "2026-12-25T16:02:10Z"
  name: hook-718cc761
  namespace: dev
  resourceVersion: "210"
  uid: 65aeb7c7-7c8f-4ac2-abe4-730606db5d77
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: 25b7cb77-73c3-4077-bf63-d79e2b08eb86-2 PreSync 0
    flotilla.dev/mark: 1 jhf7d7nfta7i flotilla/shop-dev 2 /ConfigMap/dev/hook-74352d34
  creationTimestamp: "2026-12-25T16:02:07Z"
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
    time: "2026-12-25T16:02:07Z"
  name: hook-74352d34
  namespace: dev
  resourceVersion: "203"
  uid: bcec775b-fc0c-4795-aff3-adfa05cda777
---
apiVersion: v1
data:
  version: v3
kind: ConfigMap
metadata:
  annotations:
    flotilla.dev/mark: 1 jhf7d7nfta7i flotilla/shop-dev 3 /ConfigMap/dev/settings
  creationTimestamp: "2026-12-25T16:02:05Z"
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
    time: "2026-12-25T16:02:10Z"
  name: settings
  namespace: dev
  resourceVersion: "212"
  uid: d0be63a1-5cbf-4786-be5f-ee98c80edf02
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: c05d2e41-8461-456b-b248-9688648ef4c0-1 PreSync 0
    flotilla.dev/mark: 1 jhf7d7nfta7i flotilla/shop-prod 1 /ConfigMap/prod/hook-6bef2bed
  creationTimestamp: "2026-12-25T16:02:06Z"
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
    time: "2026-12-25T16:02:06Z"
  name: hook-6bef2bed
  namespace: prod
  resourceVersion: "198"
  uid: 62086117-65e1-4529-bd17-48085f510b41
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: c05d2e41-8461-456b-b248-9688648ef4c0-2 PreSync 0
    flotilla.dev/mark: 1 jhf7d7nfta7i flotilla/shop-prod 2 /ConfigMap/prod/hook-e8f6e4ee
  creationTimestamp: "2026-12-25T16:02:09Z"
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
    time: "2026-12-25T16:02:09Z"
  name: hook-e8f6e4ee
  namespace: prod
  resourceVersion: "207"
  uid: 552e616a-92e0-47d6-96fc-46e8140022ba
---
apiVersion: v1
data:
  version: v2
kind: ConfigMap
metadata:
  annotations:
    flotilla.dev/mark: 1 jhf7d7nfta7i flotilla/shop-prod 2 /ConfigMap/prod/settings
  creationTimestamp: "2026-12-25T16:02:06Z"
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
    time: "2026-12-25T16:02:09Z"
  name: settings
  namespace: prod
  resourceVersion: "208"
  uid: 2795cb5d-7c6b-4e13-8917-f5800d4fdd8a
---
apiVersion: v1
data:
  word: WmlHU1J1aFlzQzZW
kind: Secret
metadata:
  annotations:
    flotilla.dev/mark: 1 jhf7d7nfta7i flotilla/shop-dev 3 /Secret/dev/made-up
  creationTimestamp: "2026-12-25T16:02:05Z"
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
    time: "2026-12-25T16:02:10Z"
  name: made-up
  namespace: dev
  resourceVersion: "211"
  uid: 98b5ef5c-7a52-4454-9fe0-a60c1011f3a9
type: Opaque
---
apiVersion: v1
data:
  word: TVprSkdSQlNlcFdG
kind: Secret
metadata:
  annotations:
    flotilla.dev/mark: 1 jhf7d7nfta7i flotilla/shop-prod 2 /Secret/prod/made-up
  creationTimestamp: "2026-12-25T16:02:06Z"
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
    time: "2026-12-25T16:02:09Z"
  name: made-up
  namespace: prod
  resourceVersion: "209"
  uid: 66ef2094-761f-40cd-8d78-63b580567c06
type: Opaque
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    flotilla.dev/mark: 1 jhf7d7nfta7i flotilla/shop-prod 1 /ServiceAccount/prod/until-v3
  creationTimestamp: "2026-12-25T16:02:06Z"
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
    time: "2026-12-25T16:02:06Z"
  name: until-v3
  namespace: prod
  resourceVersion: "199"
  uid: 816581e4-26af-4ad4-af8d-f9c26f34a3f3
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: 337a862c-bbc4-4594-972b-683493722e65-1 PreSync 0
    flotilla.dev/mark: 1 jhf7d7nfta7i flotilla/migrating 1 /Pod/migrating/migrate-b63c748c
  creationTimestamp: "2026-12-25T16:02:04Z"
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
    time: "2026-12-25T16:02:04Z"
  name: migrate-b63c748c
  namespace: migrating
  resourceVersion: "188"
  uid: eb6e9f3a-32d8-4d97-8bc3-b68f3edb15c4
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
apiVersion: batch/v1
kind: CronJob
metadata:
  annotations:
    flotilla.dev/mark: 1 jhf7d7nfta7i flotilla/shop-dev 1 batch/CronJob/dev/report
  creationTimestamp: "2026-12-25T16:02:05Z"
  generation: 1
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
    time: "2026-12-25T16:02:05Z"
  name: report
  namespace: dev
  resourceVersion: "196"
  uid: 29ad066b-bde4-43d9-8df2-5bbe5279d888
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
          - image: report
            imagePullPolicy: Always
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
    flotilla.dev/mark: 1 jhf7d7nfta7i flotilla/shop-prod 1 batch/CronJob/prod/report
  creationTimestamp: "2026-12-25T16:02:06Z"
  generation: 1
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
    time: "2026-12-25T16:02:06Z"
  name: report
  namespace: prod
  resourceVersion: "202"
  uid: db24c68b-5261-4251-9a6b-2e319b246bfd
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
          - image: report
            imagePullPolicy: Always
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
    flotilla.dev/mark: 1 jhf7d7nfta7i flotilla/frozen 1 rbac.authorization.k8s.io/ClusterRole//shop
  creationTimestamp: "2026-12-25T16:02:04Z"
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
    time: "2026-12-25T16:02:04Z"
  name: shop
  resourceVersion: "190"
  uid: fa96b563-dbe3-4ef8-be5d-9b28ae9f556f
rules: null
