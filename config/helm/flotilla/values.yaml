# The image that you built with make image and pushed. There is no public one.
image: ""
imagePullSecrets: []

replicas: 3

# More flags for flotilla controller.
args: []
env: []

# Lets apps deploy to the hub itself (the destination in-cluster). It binds cluster-admin.
deployToHub: false

# Namespaces in which teams keep sets and apps, or ["*"] for all. A project must also admit them.
teamNamespaces: []

# Groups that may list the Leases of the controller's namespace. The CLI and flotilla ui read them to tell whether any
# replica runs, and show Unknown to others. A Lease gives away a replica's name, labels and address.
leaseReaders: ["system:authenticated"]

# More rules for the controller's Role, such as reading a cluster decision resource.
extraRules: []

serviceAccountAnnotations: {}

# Each replica's caches. They can be lost at any time, at the cost of a cold start.
storage:
  size: 10Gi
  className: ""

# Half of the memory limit is for up to four render processes, which get at most 1 GiB each.
resources:
  requests: {cpu: 250m, memory: 512Mi}
  limits: {memory: 4Gi}

networkPolicy:
  enabled: true
  # Who may reach the HTTP port, as NetworkPolicy peers. Empty is anyone.
  httpFrom: []

# More volumes, such as a certificate or a cloud's login program.
volumes: []
volumeMounts: []

nodeSelector: {}
tolerations: []
priorityClassName: ""
