apiVersion: v1
kind: Secret
metadata:
  name: web
stringData:
  PASSWORD: {{ .Values.password | default (randAlphaNum 20) | quote }}
