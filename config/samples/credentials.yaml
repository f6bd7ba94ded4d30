apiVersion: v1
kind: Secret
metadata:
  name: platform-git
  labels: {argocd.argoproj.io/secret-type: repo-creds}
stringData:
  url: https://git.example.com/platform/
  username: bot
  password: TOKEN
---
apiVersion: v1
kind: Secret
metadata: {name: github-token}
stringData: {token: TOKEN}
