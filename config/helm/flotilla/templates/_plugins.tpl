{{/*
What the config management plugins add to the pod, as JSON: its annotations, initContainers and volumes, and
the controller's args and volumeMounts. Each plugin has a volume of its own for its socket, so none can call another.
*/}}
{{- define "flotilla.plugins" -}}
{{- $annotations := dict }}
{{- $containers := list }}
{{- $volumes := list }}
{{- $args := list }}
{{- $mounts := list }}
{{- $names := list }}
{{- $binary := dict "name" "flotilla-binary" "mountPath" "/var/run/flotilla/bin" }}
{{- /* Kubernetes mounts the ServiceAccount's token only where nothing else is mounted. */}}
{{- $noToken := dict "name" "no-token" "mountPath" "/var/run/secrets/kubernetes.io/serviceaccount" "readOnly" true }}
{{- $confined := dict "allowPrivilegeEscalation" false "capabilities" (dict "drop" (list "ALL")) }}
{{- range .Values.plugins }}
  {{- $name := print "plugin-" .name }}
  {{- if has $name $names }}
    {{- fail (printf "two entries of plugins are named %s" .name) }}
  {{- end }}
  {{- $names = append $names $name }}
  {{- $socket := dict "name" (print "socket-" .name) "mountPath" (print "/var/run/flotilla/plugins/" .name) }}
  {{- $args = append $args (print "--plugin-socket=" $socket.mountPath "/socket") }}
  {{- $mounts = append $mounts $socket }}
  {{- $volumes = concat $volumes (list (dict "name" $socket.name "emptyDir" dict) (dict "name" (print "tmp-" .name) "emptyDir" dict)) }}
  {{- $own := list (merge (dict "readOnly" true) $binary) $noToken $socket (dict "name" (print "tmp-" .name) "mountPath" "/tmp") }}
  {{- $flags := list (print "--socket=" $socket.mountPath "/socket") "--log-format=json" }}
  {{- if .config }}
    {{- /* As an annotation it is a part of the pod, so a change of it restarts the replicas. */}}
    {{- $key := print "flotilla.dev/" $name }}
    {{- $_ := set $annotations $key (kindIs "string" .config | ternary .config (toYaml .config)) }}
    {{- $file := dict "path" "plugin.yaml" "fieldRef" (dict "fieldPath" (printf "metadata.annotations['%s']" $key)) }}
    {{- $volumes = append $volumes (dict "name" (print "config-" .name) "downwardAPI" (dict "items" (list $file))) }}
    {{- $own = append $own (dict "name" (print "config-" .name) "mountPath" "/var/run/flotilla/config" "readOnly" true) }}
    {{- $flags = append $flags "--config=/var/run/flotilla/config/plugin.yaml" }}
  {{- end }}
  {{- range $flag, $value := dict "timeout" .timeout "parallel" .parallel "show-errors" .showErrors "projects" (join "," .projects) }}
    {{- if $value }}
      {{- $flags = append $flags (printf "--%s=%v" $flag $value) }}
    {{- end }}
  {{- end }}
  {{- $security := deepCopy $confined }}
  {{- /* An image that was made for Argo CD expects its user. OpenShift chooses one itself. */}}
  {{- if not (or ($.Values.podSecurityContext).runAsUser ($.Capabilities.APIVersions.Has "security.openshift.io/v1")) }}
    {{- $_ := set $security "runAsUser" 999 }}
  {{- end }}
  {{- $containers = append $containers (merge (pick . "image" "imagePullPolicy" "env" "envFrom") (dict
    "name" $name "restartPolicy" "Always" "terminationMessagePolicy" "FallbackToLogsOnError"
    "command" (list (print $binary.mountPath "/flotilla") "plugin" "serve") "args" $flags
    "resources" (.resources | default (dict "requests" (dict "cpu" "50m" "memory" "128Mi") "limits" (dict "memory" "2Gi")))
    "securityContext" (mergeOverwrite $security (.securityContext | default dict))
    "volumeMounts" (concat $own (.volumeMounts | default list)))) }}
{{- end }}
{{- if $names }}
  {{- /* GKE knows a pod by its address, so nothing in the pod can keep one container from the identity. */}}
  {{- $apis := .Capabilities.APIVersions }}
  {{- $gke := or (contains "-gke" .Capabilities.KubeVersion.Version) ($apis.Has "networking.gke.io/v1") (hasKey (.Values.serviceAccountAnnotations | default dict) "iam.gke.io/gcp-service-account") }}
  {{- if and $gke (not .Values.pluginsShareGoogleIdentity) }}
    {{- fail "on GKE a plugin shares the pod's network, so any repository that it renders could get the pod's Google identity from the metadata server: turn on Workload Identity, grant the ServiceAccount flotilla nothing in Google Cloud, give the controller a file of credentials if it needs any, and then set pluginsShareGoogleIdentity=true" }}
  {{- end }}
  {{- $containers = prepend $containers (dict
    "name" "copy-binary" "image" .Values.image "args" (list "plugin" "copy-binary" $binary.mountPath) "resources" .Values.resources
    "securityContext" (merge (dict "readOnlyRootFilesystem" true) $confined) "volumeMounts" (list $binary $noToken)) }}
  {{- $volumes = concat $volumes (list (dict "name" $binary.name "emptyDir" dict) (dict "name" $noToken.name "emptyDir" dict)) }}
  {{- /* The clouds' webhooks would give every container the pod's identity. */}}
  {{- range $key, $separator := dict "eks.amazonaws.com/skip-containers" "," "azure.workload.identity/skip-containers" ";" }}
    {{- $_ := set $annotations $key (append $names (get ($.Values.podAnnotations | default dict) $key) | compact | join $separator) }}
  {{- end }}
{{- end }}
{{- toJson (dict "annotations" $annotations "initContainers" $containers "volumes" $volumes "args" $args "volumeMounts" $mounts) }}
{{- end }}
