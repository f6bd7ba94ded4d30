---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T12:46:46Z"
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
    time: "2027-01-02T12:46:46Z"
  name: data
  resourceVersion: "188"
  uid: ebb7a5f4-4deb-4727-8a2d-33562ea694a5
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T12:46:46Z"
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
    time: "2027-01-02T12:46:46Z"
  name: deleted
  resourceVersion: "189"
  uid: 2e77efd4-582a-4d51-9d3e-21e603b436e0
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T12:46:46Z"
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
    time: "2027-01-02T12:46:46Z"
  name: dev
  resourceVersion: "198"
  uid: 6086e55e-ba0c-4b48-b30e-db59c56e69fa
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T12:46:46Z"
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
    time: "2027-01-02T12:46:46Z"
  name: frozen
  resourceVersion: "194"
  uid: 31255579-1fff-41a7-97ad-e9d22a491534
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
  creationTimestamp: "2027-01-02T12:46:30Z"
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
    time: "2027-01-02T12:46:30Z"
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:recorded: {}
    manager: stored.test
    operation: Update
    time: "2027-01-02T12:46:58Z"
  name: kube-system
  resourceVersion: "220"
  uid: 8f04b4a4-cfb5-4647-8846-e76912a59dde
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T12:46:46Z"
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
    time: "2027-01-02T12:46:46Z"
  name: migrating
  resourceVersion: "190"
  uid: 1567b732-7dc6-4bdd-ac05-80b3314e8ffd
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T12:46:48Z"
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
    time: "2027-01-02T12:46:48Z"
  name: prod
  resourceVersion: "205"
  uid: 6d386d86-f881-4b71-87e8-6acb708150cc
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
data:
  30f8dcecd8914f58788095ec10c73b8f: wpDOXcdaVYtwq7Cl {"app":"606b279e-a75a-4e81-97d7-5cfd44fe09ae","created":1798894005,"operation":2,"identity":"07a17342-e564-4790-ad04-8ab1390f90c9","at":1798894012}
  c4e1d2241244276c73cbe05df9d46682: yaTRuf8GOKNpZAdV {"app":"ff711e7b-afe5-4841-b22d-fac1ab3ea853","created":1798894005,"operation":2,"whole":true,"identity":"07a17342-e564-4790-ad04-8ab1390f90c9","at":1798894006}
  format: DQGSb8WjQK1cGODr 1
kind: ConfigMap
metadata:
  creationTimestamp: "2027-01-02T12:46:46Z"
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
    time: "2027-01-02T12:46:52Z"
  name: flotilla-deletions-pxjobchpu7qm
  namespace: kube-system
  resourceVersion: "219"
  uid: f4af5dbd-f74b-4561-9b03-ce92358014dc
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    flotilla.dev/mark: 1 pxjobchpu7qm flotilla/data 1 /ConfigMap/data/settings
  creationTimestamp: "2027-01-02T12:46:46Z"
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
    time: "2027-01-02T12:46:46Z"
  name: settings
  namespace: data
  resourceVersion: "193"
  uid: b5ab1aca-81bc-49aa-9d74-568c167cfc6f
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: 4a827b8b-ea46-4a12-af47-7371283a99b4-3 PreSync 0
    flotilla.dev/mark: 1 pxjobchpu7qm flotilla/shop-dev 3 /ConfigMap/dev/hook-6fbb4bab
  creationTimestamp: "2027-01-02T12:46:51Z"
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
    time: "2027-01-02T12:46:51Z"
  name: hook-6fbb4bab
  namespace: dev
  resourceVersion: "216"
  uid: 53f21004-3811-4a93-99f3-496075efd637
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: 4a827b8b-ea46-4a12-af47-7371283a99b4-2 PreSync 0
    flotilla.dev/mark: 1 pxjobchpu7qm flotilla/shop-dev 2 /ConfigMap/dev/hook-b79c6239
  creationTimestamp: "2027-01-02T12:46:49Z"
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
    time: "2027-01-02T12:46:49Z"
  name: hook-b79c6239
  namespace: dev
  resourceVersion: "211"
  uid: 5d5737e1-0c81-43a3-9b13-c7026a3c44b0
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: 4a827b8b-ea46-4a12-af47-7371283a99b4-1 PreSync 0
    flotilla.dev/mark: 1 pxjobchpu7qm flotilla/shop-dev 1 /ConfigMap/dev/hook-c635e3af
  creationTimestamp: "2027-01-02T12:46:47Z"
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
    time: "2027-01-02T12:46:47Z"
  name: hook-c635e3af
  namespace: dev
  resourceVersion: "200"
  uid: 2c9a8d7c-3f73-4643-83f1-73fa535bebf2
---
apiVersion: v1
data:
  version: v3
kind: ConfigMap
metadata:
  annotations:
    flotilla.dev/mark: 1 pxjobchpu7qm flotilla/shop-dev 3 /ConfigMap/dev/settings
  creationTimestamp: "2027-01-02T12:46:47Z"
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
    time: "2027-01-02T12:46:51Z"
  name: settings
  namespace: dev
  resourceVersion: "217"
  uid: d8643ed0-9bef-4127-9c83-6313c48288e4
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: 1e5c74f6-2290-4e70-a6cb-bd1f2292187f-1 PreSync 0
    flotilla.dev/mark: 1 pxjobchpu7qm flotilla/shop-prod 1 /ConfigMap/prod/hook-6fa98320
  creationTimestamp: "2027-01-02T12:46:48Z"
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
    time: "2027-01-02T12:46:48Z"
  name: hook-6fa98320
  namespace: prod
  resourceVersion: "206"
  uid: a26c3146-0167-478a-a0d7-7147fbe14c7c
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: 1e5c74f6-2290-4e70-a6cb-bd1f2292187f-2 PreSync 0
    flotilla.dev/mark: 1 pxjobchpu7qm flotilla/shop-prod 2 /ConfigMap/prod/hook-cf8463f1
  creationTimestamp: "2027-01-02T12:46:50Z"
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
    time: "2027-01-02T12:46:50Z"
  name: hook-cf8463f1
  namespace: prod
  resourceVersion: "213"
  uid: 0f7d30f8-8788-4057-8fe0-ed35ad086542
---
apiVersion: v1
data:
  version: v2
kind: ConfigMap
metadata:
  annotations:
    flotilla.dev/mark: 1 pxjobchpu7qm flotilla/shop-prod 2 /ConfigMap/prod/settings
  creationTimestamp: "2027-01-02T12:46:48Z"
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
    time: "2027-01-02T12:46:50Z"
  name: settings
  namespace: prod
  resourceVersion: "214"
  uid: fe7b9b6f-c116-42dd-af7b-120a16a82553
---
apiVersion: v1
data:
  word: UXpXZEJzSzBUc25D
kind: Secret
metadata:
  annotations:
    flotilla.dev/mark: 1 pxjobchpu7qm flotilla/shop-dev 1 /Secret/dev/made-up
  creationTimestamp: "2027-01-02T12:46:47Z"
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
    time: "2027-01-02T12:46:47Z"
  name: made-up
  namespace: dev
  resourceVersion: "202"
  uid: 2301c663-6d32-47c1-adc8-b575311f3935
type: Opaque
---
apiVersion: v1
data:
  word: NzNHNjhsb3VCUXhW
kind: Secret
metadata:
  annotations:
    flotilla.dev/mark: 1 pxjobchpu7qm flotilla/shop-prod 1 /Secret/prod/made-up
  creationTimestamp: "2027-01-02T12:46:48Z"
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
    time: "2027-01-02T12:46:48Z"
  name: made-up
  namespace: prod
  resourceVersion: "209"
  uid: d00b2fe1-e06e-4e88-92ca-0e403d577253
type: Opaque
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    flotilla.dev/mark: 1 pxjobchpu7qm flotilla/shop-prod 1 /ServiceAccount/prod/until-v3
  creationTimestamp: "2027-01-02T12:46:48Z"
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
    time: "2027-01-02T12:46:48Z"
  name: until-v3
  namespace: prod
  resourceVersion: "207"
  uid: 4bf5ffa1-280e-4149-a1b3-f921421d3b82
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    argocd.argoproj.io/hook: PreSync
    flotilla.dev/hook-run: 57c1c265-4164-405b-9c19-b8fb11a68c51-1 PreSync 0
    flotilla.dev/mark: 1 pxjobchpu7qm flotilla/migrating 1 /Pod/migrating/migrate-4e4fe0e3
  creationTimestamp: "2027-01-02T12:46:46Z"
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
    time: "2027-01-02T12:46:46Z"
  name: migrate-4e4fe0e3
  namespace: migrating
  resourceVersion: "195"
  uid: 48af2643-d721-4177-8fe9-9548922bb262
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
    flotilla.dev/mark: 1 pxjobchpu7qm flotilla/data 1 /PersistentVolumeClaim/data/data
  creationTimestamp: "2027-01-02T12:46:46Z"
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
    time: "2027-01-02T12:46:46Z"
  name: data
  namespace: data
  resourceVersion: "192"
  uid: c396ae5a-84b7-404c-b8c5-de8734d088c9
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
    flotilla.dev/mark: 1 pxjobchpu7qm flotilla/shop-dev 1 batch/CronJob/dev/report
  creationTimestamp: "2027-01-02T12:46:47Z"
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
    time: "2027-01-02T12:46:47Z"
  name: report
  namespace: dev
  resourceVersion: "204"
  uid: 853e7d4d-1385-4780-ac62-8945d71a2c19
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
    flotilla.dev/mark: 1 pxjobchpu7qm flotilla/shop-prod 1 batch/CronJob/prod/report
  creationTimestamp: "2027-01-02T12:46:48Z"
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
    time: "2027-01-02T12:46:48Z"
  name: report
  namespace: prod
  resourceVersion: "210"
  uid: 43f798a0-0910-4f8a-bf42-109b1641765d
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
    flotilla.dev/mark: 1 pxjobchpu7qm flotilla/frozen 1 rbac.authorization.k8s.io/ClusterRole//shop
  creationTimestamp: "2027-01-02T12:46:46Z"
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
    time: "2027-01-02T12:46:46Z"
  name: shop
  resourceVersion: "196"
  uid: 7592bc70-6366-44b3-bd64-0d0536b7cddf
rules: null
