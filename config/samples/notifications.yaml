apiVersion: v1
kind: Secret
metadata:
  name: shop-channel
  labels: {flotilla.dev/secret-type: notification}
stringData:
  type: slack
  url: https://hooks.slack.com/services/REPLACE/WITH/YOURS
  sets: team=shop
  events: WaitingForApproval, Failed, RolledBack
