apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: scratch
  annotations: {flotilla.dev/disposable: "true"}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
