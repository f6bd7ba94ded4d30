---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: fleetclusters.flotilla.dev
spec:
  group: flotilla.dev
  names:
    categories:
    - flotilla
    kind: FleetCluster
    listKind: FleetClusterList
    plural: fleetclusters
    shortNames:
    - fcluster
    singular: fleetcluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.name
      name: Known As
      type: string
    - jsonPath: .spec.server
      name: Server
      type: string
    - jsonPath: .status.connection.state
      name: Connection
      type: string
    - jsonPath: .status.kubernetesVersion
      name: Version
      type: string
    - jsonPath: .status.owner
      name: Owner
      type: string
    - jsonPath: .status.epoch
      name: Epoch
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Suspended")].status
      name: Suspended
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: FleetCluster registers a member cluster. Generators select it
          by its labels.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec says how to reach the cluster, and which replicas may
              serve it.
            properties:
              agent:
                description: Agent is set by flotilla cluster invite. Server is then
                  only a name for the cluster.
                properties:
                  url:
                    description: URL is where the agent was invited to dial. The command
                      line reads the cluster there too.
                    maxLength: 2048
                    pattern: ^https://.+
                    type: string
                required:
                - url
                type: object
              clusterResources:
                description: ClusterResources allows cluster-scoped objects although
                  Namespaces is set.
                type: boolean
              name:
                description: Name is what destinations call the cluster, where that
                  is not metadata.name.
                type: string
              namespaces:
                description: Namespaces confines flotilla to these namespaces. Empty
                  means the whole cluster.
                items:
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  type: string
                maxItems: 1000
                type: array
              project:
                description: Project confines the cluster to the apps of one project.
                type: string
              replicaSelector:
                description: ReplicaSelector confines the cluster to replicas with
                  these labels.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              secretRef:
                description: SecretRef names a Secret in this namespace that holds
                  the credentials.
                properties:
                  name:
                    description: Name is the Secret's name.
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              server:
                description: Server is the URL of the API server.
                maxLength: 2048
                pattern: ^https?://.+
                type: string
              weight:
                description: Weight overrides the measured cost by which clusters
                  are shared among replicas.
                format: int32
                minimum: 1
                type: integer
            required:
            - server
            type: object
            x-kubernetes-validations:
            - message: every cluster but the hub needs spec.secretRef
              rule: has(self.secretRef) || self.server == 'https://kubernetes.default.svc'
          status:
            description: Status is written by the replica that owns the cluster.
            properties:
              agent:
                description: Agent is absent until an agent has joined.
                properties:
                  lastSeen:
                    description: LastSeen is when the hub last heard from an agent
                      that has gone. It is absent while one is connected.
                    format: date-time
                    type: string
                  version:
                    description: Version is the agent's.
                    type: string
                type: object
              apis:
                description: APIs lists each API version that the cluster serves,
                  followed by its kinds. flotilla plan shows them to charts.
                items:
                  type: string
                type: array
              checkedEpoch:
                description: |-
                  CheckedEpoch equals Epoch once the owner has re-checked every app of the cluster since it
                  claimed it. Until then the apps' statuses prove nothing.
                format: int64
                type: integer
              conditions:
                description: Conditions holds Ready, whose message names the cause
                  when it is not True, and any others that apply.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              connection:
                description: Connection says whether the owner reaches the cluster.
                properties:
                  message:
                    description: Message is the cause of any state but Connected.
                    type: string
                  state:
                    description: State is Connected, Disconnected or Unknown.
                    type: string
                type: object
              discoveryDigest:
                description: DiscoveryDigest stands for the cluster's last description
                  of its APIs. A new owner that knows the same description does not
                  read it again.
                type: string
              epoch:
                description: Epoch grows by one with every claim.
                format: int64
                type: integer
              identity:
                description: Identity is the UID of kube-system, or of a namespace
                  that the registration allows.
                type: string
              incarnation:
                description: Incarnation is the life of the owner's Lease in which
                  it made the claim.
                type: string
              kubernetesVersion:
                description: KubernetesVersion is what the cluster's API server reports.
                type: string
              observedGeneration:
                description: ObservedGeneration is the metadata.generation that this
                  status describes.
                format: int64
                type: integer
              observedRefresh:
                description: ObservedRefresh is the value of the refresh annotation
                  that was last carried out.
                type: string
              owner:
                description: Owner is the replica's ID, or empty.
                type: string
              scope:
                description: Scope is the part of the cluster that this registration
                  holds, or waits for.
                properties:
                  clusterResources:
                    description: ClusterResources is the spec's, as of the last connection.
                    type: boolean
                  namespaceUIDs:
                    additionalProperties:
                      type: string
                    description: NamespaceUIDs match this cluster with a registration
                      that may not read kube-system.
                    type: object
                  namespaces:
                    description: Namespaces are the spec's, as of the last connection.
                    items:
                      type: string
                    type: array
                  server:
                    description: Server is the spec's, as of the last connection.
                    type: string
                  turn:
                    description: Turn is 0 while it is being drawn.
                    format: int64
                    type: integer
                required:
                - server
                type: object
              weight:
                description: Weight is the measured cost of the cluster's apps and
                  objects, in coarse buckets.
                format: int32
                type: integer
            type: object
            x-kubernetes-map-type: atomic
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
