---
apiVersion: v1
data:
  format: MQ==
  key: WTZNWjNRRllXRklOWFE2REtETkhSV0IzVVBCVERYTlhTRzJZN1QyQ0w2UTdQNVhUWU1TRQ==
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T12:46:45Z"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:format: {}
        f:key: {}
      f:type: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T12:46:45Z"
  name: flotilla-gossip
  namespace: flotilla
  resourceVersion: "226"
  uid: 32f3492c-4d39-46c4-8829-0b4f4d76e158
type: Opaque
---
apiVersion: v1
data:
  digest-key: RDJVR0ZWTzVDUkRJTVlWRERUVjNKNEtFWklGVUFNWEIzVTRCWVNDV05SQjZQNEhXS0RaNA==
  format: MQ==
  id: cHhqb2JjaHB1N3Ft
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T12:46:44Z"
  labels:
    flotilla.dev/stored: identity
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:digest-key: {}
        f:format: {}
        f:id: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/stored: {}
      f:type: {}
    manager: Go-http-client
    operation: Update
    time: "2027-01-02T12:46:44Z"
  name: flotilla-identity
  namespace: flotilla
  resourceVersion: "225"
  uid: 07a17342-e564-4790-ad04-8ab1390f90c9
type: Opaque
---
apiVersion: v1
data:
  data: H4sIAAAAAAAA/9yVv47bOBDG+3uMqWkvqX+UCVxxuOaKQxIsNk0CFyNyJDOQKIKijWwMvXtAyfYa2BRbBUkqe8YkZ+b7fhifweFAoCCITY0kNDBwx6GhAEow0IEwkvkngoKMZ3LDxYZnTyJTRaWK8hMwmDxpUGfoyFHAOIYJ1Ocz9HaKKU09DeTimiR3AgWGTjCza+TDaGDez/OeQaTB9xgpXRwoosGI6fulx+kw+s35vCV3mmdg0GND/bRUWZ66/TTPL31N4zHo5cVAfvz4+D8oOMTo1cNDZ+OWvuLge9pad8LemodUY9vZCAw8xgMo0AcMKYwYOoqPdLKTHR0oGNA6mBkYmqJ1GJfsrdmBFhXZEk8eUw93HbI0+BfS8TJXUvLZ6Q9jb/VzegaPcRyS+Cnw4egIVAxHYjBR3/5H2K/xvF5871P9JDP8u5j27lr273QK9nMSpRufbhJfLnvrVnPeLM9Ni6sGP5glvMgkTFWRQV4QiUyaYtciSipaLAsUJee5lLIqKIdEAHq/dnNveQIm2RFwuHN7xegVBJd0ax329hstOEKgFYNpc8tvMXSjNstHan9rR9j/othcZvrpxLz4uBx7s5N7BsZ2lDYA8IyTrMs6R1nyItO7HeqqrhEYdPZESZGszpuq2YlaN6bmeS5FUWRa7JYtcQ/Csitek7CukNcoXPN/FAvXoX5LGEoupa6NMTUWNfK23JU6p0zcwVBU1Jim4q1staizUmqBLec6/Uf89T0AAP//6j3wv68GAAA=
  edition: MA==
  format: MQ==
  number: MQ==
  part: MA==
  parts: MQ==
  release: cjEtOGFlMWM=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T12:46:45Z"
  labels:
    flotilla.dev/set: shop
    flotilla.dev/stored: release
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:data: {}
        f:edition: {}
        f:format: {}
        f:number: {}
        f:part: {}
        f:parts: {}
        f:release: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/set: {}
          f:flotilla.dev/stored: {}
      f:type: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T12:46:45Z"
  name: flotilla-release.shop.1.0.0
  namespace: flotilla
  resourceVersion: "246"
  uid: c675e801-1541-4352-955e-02ebee6e1409
type: flotilla.dev/release
---
apiVersion: v1
data:
  data: H4sIAAAAAAAA/9yVT4/TPBDG7+/HmLPbzT87jaX3gLhwQIBWywXUw8SepEaJYzluxFLluyMnbbdSOewJAad2prZn5nl+mp7AYk8gwWcbkQgSwMAe+5o8yIyB8oSB9JsAErIkKzdJukmypzSThZBF9QUYjI4UyBO0ZMljGPwI8usJOjOGmKaOerJhTZKdQIKmCWZ2iZwfNMz7ed4zCNS7DgPFiz0F1Bgwfj/3OB4GtzmdtmSneQYGHdbUjUuV5anrT/P80tc4HL1aXvTkhs+P70HCIQQnHx5aE7b0HXvX0dbYCTujH2KNbWsCMHAYDiBBHdDHMKBvKTzSZEYzWJDQo7EwM9A0BmMxLNlrsz0tKrIlHh3GHm46ZHHwb6TCea6o5LNVn4bOqOf4DB7D0EfxY+D80RLI4I/EYKSueUfYrfG8XvzoYv0oM7xdTPtwKft/PAX7OYrSDk9Xic+XnbGrOa+W56rFRYNfzOJfZNJ5VTbE84I3pNOs2OWq4XWRUZ4WWKQiSakoi0RBJACdW7u5tTwCE+3w2N+4vWJ0B8E53RiLnflBC47gacVg3FzzW/TtoPTyEdvfmgH2fyg255l+OzEvPi7HXu3knoE2LcUNAJToRKQ6F7uyqepM8ZTzjDc1MGjNRFGRNMFUxTOU1HlOCRda7DhPli1xC8KyK+5JWFfIPQqX/D/FwmWovxIGVRZVRdVOCC3Kusp1jmVe1/wGhpyyXUWZSDlvUCMhFbpUuYj/Ef/9DAAA///K4X7brwYAAA==
  edition: MA==
  format: MQ==
  number: Mg==
  part: MA==
  parts: MQ==
  release: cjItNjA2ZTY=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T12:46:49Z"
  labels:
    flotilla.dev/set: shop
    flotilla.dev/stored: release
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:data: {}
        f:edition: {}
        f:format: {}
        f:number: {}
        f:part: {}
        f:parts: {}
        f:release: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/set: {}
          f:flotilla.dev/stored: {}
      f:type: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T12:46:49Z"
  name: flotilla-release.shop.2.0.0
  namespace: flotilla
  resourceVersion: "294"
  uid: 202c70d6-4e5b-4ee4-ac8c-9ad65a41f34b
type: flotilla.dev/release
---
apiVersion: v1
data:
  data: H4sIAAAAAAAA/9yVT4/TPBDG7+/HmLPbzV8nsfQeEBcOCNBquYB6mNiT1ChxLMetWKp8d2Sn7VYqhz0h4NTO1PbMPM9P0xMYHAkEuHyTt2mSAwNzGFtyIHIG0hF6Um88CMiSrNok6SbJntJMFFyU6RdgMFuSIE7QkyGHfnIziK8nGPTsQ5oGGsn4NUnmCAIUHWFhl8i6ScGyW5YdA0+jHdBTuDiSR4Uew/dzj/N+spvTaUvmuCzAYMCWhjlWiU9df1qWl77m6eBkfNGRnT4/vgcBe++teHjotd/SdxztQFttjjho9RBqbHvtgYFFvwcBco8uhB5dT/6RjnrWkwEBI2oDCwNFs9cGfcxemx0pqshiPFsMPdx0yMLg30j681xByWcjP02Dls/hGTz4aQzih8C6gyEQ3h2IwUxD945wWONlvfjRhvpBZngbTftwKft/OAW7JYjST09Xic+XrTarOa+W56rFRYNfzOJeZFJdoZKGq7pKVMZVraquLHiJVZNjJYuu41VXlk0HgQC0du3m1vIATLDD4Xjj9orRHQTndKcNDvoHRRzB0YrBvLnmt+j6Sar4Edrf6gl2fyg255l+OzEvPsZjr3Zyx0DpnsIGgDyrW5kkqsgazAss87JGXpEEBr0+UlCkbmTRKGorXne8TKlskJd1lsYtcQtC3BX3JKwr5B6FS/6fYuEy1F8JQ8vTBGvMOqzStJRJlvKG1xnewMApb9Ms76qyqhtKJKJKcpU24T/iv58BAAD//7CCPhGvBgAA
  edition: MA==
  format: MQ==
  number: Mw==
  part: MA==
  parts: MQ==
  release: cjMtM2IxMDM=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T12:46:51Z"
  labels:
    flotilla.dev/set: shop
    flotilla.dev/stored: release
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:data: {}
        f:edition: {}
        f:format: {}
        f:number: {}
        f:part: {}
        f:parts: {}
        f:release: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/set: {}
          f:flotilla.dev/stored: {}
      f:type: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T12:46:51Z"
  name: flotilla-release.shop.3.0.0
  namespace: flotilla
  resourceVersion: "322"
  uid: efee8f81-0aca-4236-a9a8-9026f66d5e15
type: flotilla.dev/release
---
apiVersion: v1
data:
  format: Mg==
  objects: H4sIAAAAAAAA/zSOQUvDMBxH736M3zkB57I0y1EPeiqIWAXZ4Z/kP9a5NiVJVSz57lJh58d7vAXRndmXDPuxgKa+45T7OMLiawOBQIVgF3zHFGDR/rZP7fmU3bZ7eH0/vaEKfPbjil7YJy4QGLjQVRtpYFgMFFjOE2o9CPjLnAsnWJjjrXKKlPRHt5NKq0Yao7TkRu83d7Tbh8AQyP/l9RDN9lGbS5zvn386HOrNXwAAAP//r+f5Kb8AAAA=
  seal: JolRkhFpU+IBPRTC+bG8X0/LXGtZbJLxkF6GfUbEhOM=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T12:46:50Z"
  labels:
    flotilla.dev/app-uid: 1e5c74f6-2290-4e70-a6cb-bd1f2292187f
    flotilla.dev/render: 39cd1ced81584ef6c5a6a321
    flotilla.dev/stored: render
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:format: {}
        f:objects: {}
        f:seal: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/app-uid: {}
          f:flotilla.dev/render: {}
          f:flotilla.dev/stored: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"1e5c74f6-2290-4e70-a6cb-bd1f2292187f"}: {}
      f:type: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T12:46:50Z"
  name: flotilla-render-1e5c74f6-2290-4e70-a6cb-bd1f2292187f-39cd1ced81584ef6c5a6a321
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    kind: FleetApp
    name: shop-prod
    uid: 1e5c74f6-2290-4e70-a6cb-bd1f2292187f
  resourceVersion: "313"
  uid: 247ff283-7fe6-4e6f-a04a-b2a44c2de758
type: Opaque
---
apiVersion: v1
data:
  format: Mg==
  objects: H4sIAAAAAAAA/zSOwU6EMBgG7z7Gd26T3U1hoUfUi54MokTD4af9SVAppC2aQPruBhPPk5nMjrn/YBMD9PsOWsYX9mGcHTS+zxCwFAl6x8/sLTSadmnf7h+2eqsac8nukAQ+R3egmo3nCIGJI/1rjiaGxkSW5bogpU7AfK0hsodGMZxUr0hJM/SZVLm6yqJQueRrXp4vlJXWMgTCX/k4xNP2aqvweHoO7hZduvkNAAD///X8hHa/AAAA
  seal: tXpUf2s2+ROsK15Aeu6961W+fkqVplsTNaIUCOoynxw=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T12:46:51Z"
  labels:
    flotilla.dev/app-uid: 4a827b8b-ea46-4a12-af47-7371283a99b4
    flotilla.dev/render: 8180f6e1ce0079dba2618edb
    flotilla.dev/stored: render
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:format: {}
        f:objects: {}
        f:seal: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/app-uid: {}
          f:flotilla.dev/render: {}
          f:flotilla.dev/stored: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"4a827b8b-ea46-4a12-af47-7371283a99b4"}: {}
      f:type: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T12:46:51Z"
  name: flotilla-render-4a827b8b-ea46-4a12-af47-7371283a99b4-8180f6e1ce0079dba2618edb
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    kind: FleetApp
    name: shop-dev
    uid: 4a827b8b-ea46-4a12-af47-7371283a99b4
  resourceVersion: "327"
  uid: 6295014a-e796-47ae-aacc-58adb20e163b
type: Opaque
---
apiVersion: v1
data:
  format: MQ==
  objects: H4sIAAAAAAAA/yzOO0sEQRAE4NyfUfHqImadiYnRJOIDvAv6Zhpmz3k0M72+lvnvsnJhfVRBbWjiawugDZ+cVumg9w0m3waC+3WP7hz76e7l4fktvmKCJvaXUj2dxdu+/FhKAOFJfBPDhMJZurIXELTVcCEQMge5XhVjgrJFEObAxvPX/mEcJ2jtiy21gNBj1dkka2KTPu/x5odzOpTbQ2lcwn3SyG7N/4BxHOPqLwAA//90W+O30AAAAA==
  seal: G0b8ow1NeCD3R9psgMB3JaWtoFAj4y7nc7lOWJ0Auus=
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T12:46:48Z"
  labels:
    flotilla.dev/stored: values
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:format: {}
        f:objects: {}
        f:seal: {}
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/stored: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"1e5c74f6-2290-4e70-a6cb-bd1f2292187f"}: {}
      f:type: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T12:46:48Z"
  name: flotilla-values-1e5c74f6-2290-4e70-a6cb-bd1f2292187f
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    kind: FleetApp
    name: shop-prod
    uid: 1e5c74f6-2290-4e70-a6cb-bd1f2292187f
  resourceVersion: "283"
  uid: f6ef22b7-c8a0-401a-9f21-94830f180fdd
type: Opaque
---
apiVersion: v1
data:
  format: MQ==
  objects: H4sIAAAAAAAA/yzOvUoEQRAE4NzHqHh1UDDpTNHEwOQ4OPQuaGcadnV+mpneU2+Zd5eVDeujCmpBFV9qAC04c5ylgd4XmPwYCPuDHt6eXy67y+Pe390/YYBG9lupfHyKt3X5NeUAwk58FcOAzEmashcQgpw3ASFxkOtZ0Qco2wiCC2zsvtcL/TRAS5tsKhmENhZ1JkkjmzS3xptfTvGYb4+5cg4PUUd+ndM/oJ96v/oLAAD//19H+vjPAAAA
  seal: uJAD7z1gnuFO2IyAmmhbWOATuCovS2rBmz18ZpHH2RI=
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T12:46:46Z"
  labels:
    flotilla.dev/stored: values
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:format: {}
        f:objects: {}
        f:seal: {}
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/stored: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"4a827b8b-ea46-4a12-af47-7371283a99b4"}: {}
      f:type: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T12:46:46Z"
  name: flotilla-values-4a827b8b-ea46-4a12-af47-7371283a99b4
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    kind: FleetApp
    name: shop-dev
    uid: 4a827b8b-ea46-4a12-af47-7371283a99b4
  resourceVersion: "265"
  uid: 18c138a6-c233-404c-8f60-422985437024
type: Opaque
---
apiVersion: v1
data:
  name: bWVtYmVy
  server: aHR0cHM6Ly9tZW1iZXIuZXhhbXBsZS5pbnZhbGlk
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T12:46:32Z"
  labels:
    argocd.argoproj.io/secret-type: cluster
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:config: {}
        f:name: {}
        f:server: {}
      f:metadata:
        f:labels:
          .: {}
          f:argocd.argoproj.io/secret-type: {}
      f:type: {}
    manager: stored.test
    operation: Update
    time: "2027-01-02T12:46:32Z"
  name: member
  namespace: flotilla
  resourceVersion: "223"
  uid: 9c982c80-102b-4ccd-961d-f51a5633cf65
type: Opaque
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  annotations:
    flotilla.dev/drain: "false"
    flotilla.dev/replica-record: '{"format":1,"state":"Active","beat":7,"run":"rm5pgsy4ilnd","home":"2704b5dc3ca1e50acb2e793d","gossip":{"address":"${GOSSIP}","keys":["4565bf906126"]}}'
  creationTimestamp: "2027-01-02T12:46:45Z"
  labels:
    flotilla.dev/replica: r0
  managedFields:
  - apiVersion: coordination.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:flotilla.dev/drain: {}
          f:flotilla.dev/replica-record: {}
        f:labels:
          .: {}
          f:flotilla.dev/replica: {}
      f:spec:
        f:holderIdentity: {}
        f:leaseDurationSeconds: {}
        f:renewTime: {}
    manager: flotilla-replica
    operation: Update
    time: "2027-01-02T12:46:57Z"
  name: flotilla-replica-r0
  namespace: flotilla
  resourceVersion: "345"
  uid: 83110a1e-8831-4639-a2ac-0c2ed61530e3
spec:
  holderIdentity: rm5pgsy4ilnd1.1
  leaseDurationSeconds: 10
  renewTime: "2027-01-02T12:46:57.085665Z"
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetAction
metadata:
  creationTimestamp: "2027-01-02T12:46:56Z"
  generation: 1
  labels:
    flotilla.dev/set: shop
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/set: {}
      f:spec:
        .: {}
        f:action: {}
        f:reason: {}
        f:set: {}
        f:user: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T12:46:56Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T12:46:56Z"
  name: shop-pause-1798894016910
  namespace: flotilla
  resourceVersion: "342"
  uid: 5fa8e67c-e04e-456b-b192-a3f05ba5e847
spec:
  action: Pause
  reason: lunch
  set: shop
  user: sandbox:admin
status:
  conditions:
  - lastTransitionTime: "2027-01-02T12:46:56Z"
    message: ""
    observedGeneration: 1
    reason: Done
    status: "True"
    type: Ready
  observedGeneration: 1
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetAction
metadata:
  creationTimestamp: "2027-01-02T12:46:57Z"
  generation: 1
  labels:
    flotilla.dev/set: shop
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/set: {}
      f:spec:
        .: {}
        f:action: {}
        f:set: {}
        f:user: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T12:46:57Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T12:46:57Z"
  name: shop-resume-1798894017151
  namespace: flotilla
  resourceVersion: "348"
  uid: 8fe0122e-4b60-4e26-b965-b560fb595799
spec:
  action: Resume
  set: shop
  user: sandbox:admin
status:
  conditions:
  - lastTransitionTime: "2027-01-02T12:46:57Z"
    message: ""
    observedGeneration: 1
    reason: Done
    status: "True"
    type: Ready
  observedGeneration: 1
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  annotations:
    flotilla.dev/refresh: "2027-01-02T12:46:52.179617772Z"
  creationTimestamp: "2027-01-02T12:46:45Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 1
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          v:"resources-finalizer.argocd.argoproj.io": {}
      f:spec:
        f:destination:
          f:namespace: {}
          f:server: {}
        f:project: {}
        f:source:
          f:path: {}
          f:repoURL: {}
          f:targetRevision: {}
        f:syncPolicy:
          f:automated:
            f:prune: {}
            f:selfHeal: {}
          f:syncOptions: {}
    manager: sandbox
    operation: Apply
    time: "2027-01-02T12:46:45Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:flotilla.dev/refresh: {}
    manager: stored.test
    operation: Update
    time: "2027-01-02T12:46:52Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:cluster: {}
        f:clusterIdentity: {}
        f:clusterName: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:health:
          .: {}
          f:lastTransitionTime: {}
          f:message: {}
          f:status: {}
        f:history: {}
        f:inventory: {}
        f:ledger:
          .: {}
          f:applied: {}
          f:attempted: {}
          f:deployed: {}
          f:installation: {}
          f:operation: {}
          f:pins: {}
          f:pinsOf: {}
          f:renderedBy: {}
          f:renderedFrom: {}
          f:syncedPins: {}
        f:observedGeneration: {}
        f:observedRefresh: {}
        f:operationState:
          .: {}
          f:digest: {}
          f:effect: {}
          f:finishedAt: {}
          f:helmEvent: {}
          f:id: {}
          f:message: {}
          f:number: {}
          f:operation:
            .: {}
            f:initiatedBy:
              .: {}
              f:automated: {}
            f:sync:
              .: {}
              f:prune: {}
          f:phase: {}
          f:pins: {}
          f:retryTransient: {}
          f:startedAt: {}
          f:syncResult:
            .: {}
            f:resources: {}
            f:revision: {}
        f:renderer: {}
        f:resources: {}
        f:sync:
          .: {}
          f:revision: {}
          f:status: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T12:46:56Z"
  name: data
  namespace: flotilla
  resourceVersion: "339"
  uid: 606b279e-a75a-4e81-97d7-5cfd44fe09ae
spec:
  destination:
    namespace: data
    server: https://member.example.invalid
  project: shop
  source:
    path: data
    repoURL: http://git.example.invalid/shop.git
    targetRevision: main
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
    - CreateNamespace=true
status:
  cluster: member
  clusterIdentity: 8f04b4a4-cfb5-4647-8846-e76912a59dde
  clusterName: member
  conditions:
  - lastTransitionTime: "2027-01-02T12:46:45Z"
    message: 'the deletion of PersistentVolumeClaim data/data (it is bound to a volume,
      whose data would be lost) waits for confirmation: run flotilla app confirm data,
      or flotilla app keep data'
    observedGeneration: 1
    reason: AwaitingConfirmation
    status: "False"
    type: Ready
  health:
    lastTransitionTime: "2027-01-02T12:46:46Z"
    message: 'PersistentVolumeClaim data/data: the claim is not bound to a volume'
    status: Progressing
  history:
  - deployedAt: "2027-01-02T12:46:46Z"
    id: 1
    revision: 1d66eda04ee127d49faa7e4fa54a1500377764e3
  - deployedAt: "2027-01-02T12:46:52Z"
    id: 2
    revision: df4d096d870d26d8d7f5465a793a7c4ff67f559f
  inventory:
  - kept: '-'
    kind: ConfigMap
    name: settings
    namespace: data
    operation: 1
    sent: FXwA7zonZ2lOr9s0
    uid: b5ab1aca-81bc-49aa-9d74-568c167cfc6f
  - kept: '-'
    kind: PersistentVolumeClaim
    name: data
    namespace: data
    operation: 1
    pending:
      awaits: Confirmation
      id: 871c08b182f5aa0d
      loss: it is bound to a volume, whose data would be lost
      since: "2027-01-02T12:46:52Z"
    sent: HPB5YUXlNiVb4-nL
    uid: c396ae5a-84b7-404c-b8c5-de8734d088c9
  ledger:
    applied:
    - operation: 2
      output: 641de2de24353f98626ddf93
      pins:
      - df4d096d870d26d8d7f5465a793a7c4ff67f559f
      pinsOf: df2ab73addd943d3bf198955
      spec: 1DKZINu+ON2cP0L/toKeHyJQG06I15r/ZHgC7kEms126KpDyJT6FTbc+yjHyn8t083/Xtir0JszYLtzpJ9yMWbyUNpFOVILihbgfiBT5wQdFatqR+8hKPhvcsSgk69osXdQ53XCthgn31IEQCBzdoNZYvtVjLKUwUPQ441hPczIfYV69Fz/K/C09q2wsKr25EV7QotEGuXB5v3PMdtZUlJcY+MAzJ70Gj3HA132GQwwgfUnrVcFjnGbbRNQzrkVOw9/F+zftALJXDvODDxTI+waHjoBLSZE6Dr1O5cxaao0Q41/VwUtMjd8+ymaBcHuLIk0aMcrIHL+ikBIqzBNPhX3R3vU9yIMs3Ozg
    attempted: 92fd15ad1f555a5a640a0c93
    deployed: 641de2de24353f98626ddf93
    installation: Complete
    operation: 2
    pins:
    - df4d096d870d26d8d7f5465a793a7c4ff67f559f
    pinsOf: df2ab73addd943d3bf198955
    renderedBy: 4367ab4f4031
    renderedFrom: 92fd15ad1f555a5a640a0c93
    syncedPins:
    - df4d096d870d26d8d7f5465a793a7c4ff67f559f
  observedGeneration: 1
  observedRefresh: "2027-01-02T12:46:52.179617772Z"
  operationState:
    digest: 92fd15ad1f555a5a640a0c93
    effect: 641de2de24353f98626ddf93+prune
    finishedAt: "2027-01-02T12:46:52Z"
    helmEvent: Upgrade
    id: 606b279e-a75a-4e81-97d7-5cfd44fe09ae-2
    message: 'objects: 1 left in place'
    number: 2
    operation:
      initiatedBy:
        automated: true
      sync:
        prune: true
    phase: Succeeded
    pins:
    - df4d096d870d26d8d7f5465a793a7c4ff67f559f
    retryTransient: true
    startedAt: "2027-01-02T12:46:52Z"
    syncResult:
      resources:
      - kind: PersistentVolumeClaim
        message: 'its deletion waits for confirmation: it is bound to a volume, whose
          data would be lost'
        name: data
        namespace: data
        status: PruneSkipped
        syncPhase: Sync
        version: v1
      revision: df4d096d870d26d8d7f5465a793a7c4ff67f559f
  renderer: 4367ab4f4031
  resources:
  - health:
      status: Healthy
    kind: ConfigMap
    name: settings
    namespace: data
    status: Synced
    version: v1
  - health:
      message: the claim is not bound to a volume
      status: Progressing
    kind: PersistentVolumeClaim
    name: data
    namespace: data
    requiresPruning: true
    status: OutOfSync
    version: v1
  sync:
    revision: df4d096d870d26d8d7f5465a793a7c4ff67f559f
    status: OutOfSync
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  creationTimestamp: "2027-01-02T12:46:45Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 1
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          v:"resources-finalizer.argocd.argoproj.io": {}
      f:spec:
        f:destination:
          f:namespace: {}
          f:server: {}
        f:project: {}
        f:source:
          f:path: {}
          f:repoURL: {}
          f:targetRevision: {}
        f:syncPolicy:
          f:automated:
            f:prune: {}
            f:selfHeal: {}
          f:syncOptions: {}
    manager: sandbox
    operation: Apply
    time: "2027-01-02T12:46:45Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:cluster: {}
        f:clusterIdentity: {}
        f:clusterName: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Suspended"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:health:
          .: {}
          f:lastTransitionTime: {}
          f:status: {}
        f:history: {}
        f:inventory: {}
        f:ledger:
          .: {}
          f:applied: {}
          f:attempted: {}
          f:deployed: {}
          f:installation: {}
          f:operation: {}
          f:pins: {}
          f:pinsOf: {}
          f:renderedBy: {}
          f:renderedFrom: {}
          f:syncedPins: {}
        f:observedGeneration: {}
        f:operationState:
          .: {}
          f:digest: {}
          f:effect: {}
          f:finishedAt: {}
          f:helmEvent: {}
          f:id: {}
          f:message: {}
          f:number: {}
          f:operation:
            .: {}
            f:initiatedBy:
              .: {}
              f:automated: {}
            f:sync:
              .: {}
              f:prune: {}
          f:phase: {}
          f:pins: {}
          f:retryTransient: {}
          f:startedAt: {}
          f:syncResult:
            .: {}
            f:resources: {}
            f:revision: {}
        f:renderer: {}
        f:resources: {}
        f:sync:
          .: {}
          f:revision: {}
          f:status: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T12:46:57Z"
  name: frozen
  namespace: flotilla
  resourceVersion: "353"
  uid: 81bce00b-7035-4d9a-b445-d42df1d44b33
spec:
  destination:
    namespace: frozen
    server: https://member.example.invalid
  project: shop
  source:
    path: frozen
    repoURL: http://git.example.invalid/shop.git
    targetRevision: main
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
    - CreateNamespace=true
status:
  cluster: member
  clusterIdentity: 8f04b4a4-cfb5-4647-8846-e76912a59dde
  clusterName: member
  conditions:
  - lastTransitionTime: "2027-01-02T12:46:57Z"
    message: 'app frozen is suspended by sandbox:admin: an incident'
    observedGeneration: 1
    reason: WritesSuspended
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T12:46:57Z"
    message: 'app frozen is suspended by sandbox:admin: an incident'
    observedGeneration: 1
    reason: WritesSuspended
    status: "True"
    type: Suspended
  health:
    lastTransitionTime: "2027-01-02T12:46:46Z"
    status: Healthy
  history:
  - deployedAt: "2027-01-02T12:46:46Z"
    id: 1
    revision: 1d66eda04ee127d49faa7e4fa54a1500377764e3
  inventory:
  - group: rbac.authorization.k8s.io
    kept: '-'
    kind: ClusterRole
    name: shop
    operation: 1
    sent: NEA6rpFiRCZKy3F9
    uid: 7592bc70-6366-44b3-bd64-0d0536b7cddf
  ledger:
    applied:
    - operation: 1
      output: 35feb44686c9ee9546381b03
      pins:
      - 1d66eda04ee127d49faa7e4fa54a1500377764e3
      pinsOf: d4fd5964a39cb294e3569564
      spec: IVODCDzqPAvA3VhzVq4zQUlMh0qqdfnDHhp516/x9s69+MJsG/ycVDNGNY439ClPNspvsXJ41fOJk8BncfVRje4Mi5PIgyuX43iUs/fOmz26YgXkb62+Yl28GJtyYprFMGJiXvdybOPJgxWIe156efKN+i1PVUHXonrqA16FqT80zskRsU5wWXtyrQo0rI69pcuFm6yFH9svfNKtr6ra/fu9+ZAqrpyM3T/s0Z/JwkPCkLOIx8LByqs7K2gcVKH59oGyCbctxZncCFIW0oEnMePEnpmeZ3qcIwUqbv/Doz92F1lHX0aFkD5cmMrMjk/1fXfkVBc9ZpoTFUaIUfihqFj7Hyzg4Eqw12LqIW/EXA
    attempted: d30221c15e01ed80ec17d9fc
    deployed: 35feb44686c9ee9546381b03
    installation: Complete
    operation: 1
    pins:
    - 1d66eda04ee127d49faa7e4fa54a1500377764e3
    pinsOf: d4fd5964a39cb294e3569564
    renderedBy: 4367ab4f4031
    renderedFrom: d30221c15e01ed80ec17d9fc
    syncedPins:
    - 1d66eda04ee127d49faa7e4fa54a1500377764e3
  observedGeneration: 1
  operationState:
    digest: d30221c15e01ed80ec17d9fc
    effect: 35feb44686c9ee9546381b03+prune
    finishedAt: "2027-01-02T12:46:46Z"
    helmEvent: Install
    id: 81bce00b-7035-4d9a-b445-d42df1d44b33-1
    message: 'objects: 1 applied'
    number: 1
    operation:
      initiatedBy:
        automated: true
      sync:
        prune: true
    phase: Succeeded
    pins:
    - 1d66eda04ee127d49faa7e4fa54a1500377764e3
    retryTransient: true
    startedAt: "2027-01-02T12:46:46Z"
    syncResult:
      resources:
      - group: rbac.authorization.k8s.io
        kind: ClusterRole
        message: created
        name: shop
        status: Synced
        syncPhase: Sync
        version: v1
      revision: 1d66eda04ee127d49faa7e4fa54a1500377764e3
  renderer: 4367ab4f4031
  resources:
  - group: rbac.authorization.k8s.io
    health:
      status: Healthy
    kind: ClusterRole
    name: shop
    status: Synced
    version: v1
  sync:
    revision: 1d66eda04ee127d49faa7e4fa54a1500377764e3
    status: Synced
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  creationTimestamp: "2027-01-02T12:46:45Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 1
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          v:"resources-finalizer.argocd.argoproj.io": {}
      f:spec:
        f:destination:
          f:namespace: {}
          f:server: {}
        f:project: {}
        f:source:
          f:path: {}
          f:repoURL: {}
          f:targetRevision: {}
        f:syncPolicy:
          f:automated:
            f:prune: {}
            f:selfHeal: {}
          f:syncOptions: {}
    manager: sandbox
    operation: Apply
    time: "2027-01-02T12:46:45Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:cluster: {}
        f:clusterIdentity: {}
        f:clusterName: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:health:
          .: {}
          f:lastTransitionTime: {}
          f:message: {}
          f:status: {}
        f:inventory: {}
        f:ledger:
          .: {}
          f:applied: {}
          f:attempted: {}
          f:installation: {}
          f:operation: {}
          f:pins: {}
          f:pinsOf: {}
          f:syncedPins: {}
        f:observedGeneration: {}
        f:operationState:
          .: {}
          f:digest: {}
          f:effect: {}
          f:helmEvent: {}
          f:id: {}
          f:message: {}
          f:number: {}
          f:operation:
            .: {}
            f:initiatedBy:
              .: {}
              f:automated: {}
            f:sync:
              .: {}
              f:prune: {}
          f:phase: {}
          f:pins: {}
          f:retryTransient: {}
          f:startedAt: {}
          f:syncResult:
            .: {}
            f:resources: {}
            f:revision: {}
        f:renderer: {}
        f:resources: {}
        f:sync:
          .: {}
          f:revision: {}
          f:status: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T12:46:50Z"
  name: migrating
  namespace: flotilla
  resourceVersion: "312"
  uid: 57c1c265-4164-405b-9c19-b8fb11a68c51
spec:
  destination:
    namespace: migrating
    server: https://member.example.invalid
  project: shop
  source:
    path: migrating
    repoURL: http://git.example.invalid/shop.git
    targetRevision: main
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
    - CreateNamespace=true
status:
  cluster: member
  clusterIdentity: 8f04b4a4-cfb5-4647-8846-e76912a59dde
  clusterName: member
  conditions:
  - lastTransitionTime: "2027-01-02T12:46:45Z"
    message: 'waiting for PreSync hook Pod migrating/migrate-4e4fe0e3: the pod has
      not finished'
    observedGeneration: 1
    reason: Syncing
    status: "False"
    type: Ready
  health:
    lastTransitionTime: "2027-01-02T12:46:45Z"
    message: 'ConfigMap migrating/settings: not applied yet'
    status: Missing
  inventory:
  - kind: ConfigMap
    name: settings
    namespace: migrating
  ledger:
    applied:
    - operation: 1
      output: 86e68ac12fa76da6188d5f2a
      pins:
      - 1d66eda04ee127d49faa7e4fa54a1500377764e3
      pinsOf: 175129716b6de67916a59a9d
      spec: /tFLKSP8/FXEQ8a5zs9HDjXpz69KSelfPluilAP5wBf4Se3Yj4vAuhpeUEdpoMxeTgA9bAJ6ID/V7Q0p1CJSHMXjUu0bWcp7KeE7nTFf+ktGpe9LF9IH7PVTmR8AFDm7hOsvVR29kMtmCIB0jkYxO4rsYpX4ZK6AvEXYL2TPF+x5FXPCYeCgO4O7snwGVD8g+CtwFry3fq/Ncmcaj7Balw7xcqcjBlY3PWzpOBaPdEsqRDxInOywMCxuDVrDtyez7Kg2LGw4gn0sxFaeTUd6OoI7xSCl5bOC+BVdzh7OJvwxg9O9TTVggfsERVguQ1watZNUUrAGY1rKEbA7n3mzvkZyljJKgo1+GveC/OuFZYG2lBgwvA
    attempted: db9a43d441dae27f5c153fd6
    installation: Started
    operation: 1
    pins:
    - 1d66eda04ee127d49faa7e4fa54a1500377764e3
    pinsOf: 175129716b6de67916a59a9d
    syncedPins:
    - 1d66eda04ee127d49faa7e4fa54a1500377764e3
  observedGeneration: 1
  operationState:
    digest: db9a43d441dae27f5c153fd6
    effect: 86e68ac12fa76da6188d5f2a+prune
    helmEvent: Install
    id: 57c1c265-4164-405b-9c19-b8fb11a68c51-1
    message: 'waiting for PreSync hook Pod migrating/migrate-4e4fe0e3: the pod has
      not finished'
    number: 1
    operation:
      initiatedBy:
        automated: true
      sync:
        prune: true
    phase: Running
    pins:
    - 1d66eda04ee127d49faa7e4fa54a1500377764e3
    retryTransient: true
    startedAt: "2027-01-02T12:46:45Z"
    syncResult:
      resources:
      - hookPhase: Running
        hookType: PreSync
        kind: Pod
        message: created
        name: migrate-4e4fe0e3
        namespace: migrating
        status: Synced
        syncPhase: PreSync
        version: v1
      revision: 1d66eda04ee127d49faa7e4fa54a1500377764e3
  renderer: 4367ab4f4031
  resources:
  - health:
      message: not applied yet
      status: Missing
    kind: ConfigMap
    name: settings
    namespace: migrating
    status: OutOfSync
    version: v1
  sync:
    revision: 1d66eda04ee127d49faa7e4fa54a1500377764e3
    status: OutOfSync
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  annotations:
    flotilla.dev/given: 89c49deb768f651e59a65821
    flotilla.dev/given-spec: 907fd415d40bf2f35a586d3c
    flotilla.dev/given-step: dev
  creationTimestamp: "2027-01-02T12:46:46Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 3
  labels:
    env: dev
    flotilla.dev/set: shop
  name: shop-dev
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    controller: true
    kind: FleetSet
    name: shop
    uid: ccfd136c-1f4b-439f-b3a4-1cf997a0f36e
  resourceVersion: "330"
  uid: 4a827b8b-ea46-4a12-af47-7371283a99b4
spec:
  destination:
    name: member
    namespace: dev
  project: shop
  release:
    digest: 328bc00d429a34a5358a67ec
    name: r3-3b103
    revisions:
    - df4d096d870d26d8d7f5465a793a7c4ff67f559f
    sync: true
  source:
    path: chart
    repoURL: http://git.example.invalid/shop.git
    targetRevision: main
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
    - CreateNamespace=true
status:
  cluster: member
  clusterIdentity: 8f04b4a4-cfb5-4647-8846-e76912a59dde
  clusterName: member
  conditions:
  - lastTransitionTime: "2027-01-02T12:46:51Z"
    message: Synced and Healthy
    observedGeneration: 3
    reason: Ready
    status: "True"
    type: Ready
  health:
    lastTransitionTime: "2027-01-02T12:46:51Z"
    status: Healthy
  history:
  - deployedAt: "2027-01-02T12:46:47Z"
    id: 1
    release: r1-8ae1c
    revision: 1d66eda04ee127d49faa7e4fa54a1500377764e3
  - deployedAt: "2027-01-02T12:46:49Z"
    id: 2
    release: r2-606e6
    revision: d397fe5345fed12483cf5b42e314a41601e4740c
  - deployedAt: "2027-01-02T12:46:51Z"
    id: 3
    release: r3-3b103
    revision: df4d096d870d26d8d7f5465a793a7c4ff67f559f
  inventory:
  - kept: '-'
    kind: ConfigMap
    name: settings
    namespace: dev
    operation: 3
    sent: 1781S2j994xdy-_t
    uid: d8643ed0-9bef-4127-9c83-6313c48288e4
  - digest: WpQI2W7w
    kept: '-'
    kind: Secret
    name: made-up
    namespace: dev
    operation: 1
    sent: Cu8ZyW1mRog_HX10
    uid: 2301c663-6d32-47c1-adc8-b575311f3935
  - digest: MEhVWfyW
    group: batch
    kept: '-'
    kind: CronJob
    name: report
    namespace: dev
    operation: 1
    sent: J4ppvKasq-ldPt48
    uid: 853e7d4d-1385-4780-ac62-8945d71a2c19
  ledger:
    applied:
    - operation: 3
      output: f219a0251ca9923fb9fce894
      pins:
      - df4d096d870d26d8d7f5465a793a7c4ff67f559f
      pinsOf: 1654443563da1dfac5f7c56f
      spec: SLg1yXTqS7ABXVHx5MAjk99KcoEda/rHgVjSlA4YD6h/WvnyHd5J5XXSQ9iVEH79Iy4q+PRpH+F45GExNxbitm3tLdDJp5ge3VDN/uwDwcq2Y6mpHu6cUPheoRIc9NozyxX6sySqLSdmji8+wAofaj2Mrt4cG8TsRjh4YdhmEln79mjNWf5BEdKxVsIXDiNZN394qU7UB4ZSh/klFAonEV5vk/2RG3DFCuU26l2Gfk7TRlYO6ufBH+46XYsARZDPi48dayEWjdiFFeoKofnKPBm0EeasnKSAuEd2rW7LORttXon/hjDx85V5wTcNOf8D1inYD5kvZ1hKYlNahnZ61wEmd2e2SOH3DVr7
    attempted: 627ecf770118b026202b01ee
    deployed: f219a0251ca9923fb9fce894
    installation: Complete
    operation: 3
    renderedBy: 4367ab4f4031
    renderedFrom: 627ecf770118b026202b01ee
    syncedPins:
    - df4d096d870d26d8d7f5465a793a7c4ff67f559f
  observedGeneration: 3
  operationState:
    digest: 627ecf770118b026202b01ee
    effect: f219a0251ca9923fb9fce894+prune
    finishedAt: "2027-01-02T12:46:51Z"
    helmEvent: Upgrade
    id: 4a827b8b-ea46-4a12-af47-7371283a99b4-3
    message: 'objects: 1 applied, 1 run as hooks, 1 deleted'
    number: 3
    operation:
      initiatedBy:
        automated: true
      sync:
        prune: true
    phase: Succeeded
    pins:
    - df4d096d870d26d8d7f5465a793a7c4ff67f559f
    retryTransient: true
    startedAt: "2027-01-02T12:46:51Z"
    syncResult:
      resources:
      - hookPhase: Succeeded
        hookType: PreSync
        kind: ConfigMap
        message: succeeded
        name: hook-6fbb4bab
        namespace: dev
        status: Synced
        syncPhase: PreSync
        version: v1
      - kind: ConfigMap
        message: applied
        name: settings
        namespace: dev
        status: Synced
        syncPhase: Sync
        version: v1
      - kind: ServiceAccount
        message: deleted
        name: until-v3
        namespace: dev
        status: Pruned
        syncPhase: Sync
        version: v1
      revision: df4d096d870d26d8d7f5465a793a7c4ff67f559f
  release: r3-3b103
  renderer: 4367ab4f4031
  resources:
  - health:
      status: Healthy
    kind: ConfigMap
    name: settings
    namespace: dev
    status: Synced
    version: v1
  - group: batch
    health:
      status: Healthy
    kind: CronJob
    name: report
    namespace: dev
    status: Synced
    version: v1
  - health:
      status: Healthy
    kind: Secret
    name: made-up
    namespace: dev
    status: Synced
    version: v1
  sync:
    revision: df4d096d870d26d8d7f5465a793a7c4ff67f559f
    status: Synced
  syncedDigest: 328bc00d429a34a5358a67ec
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  annotations:
    flotilla.dev/given: 3e289e26155fadaeae4d7c36
    flotilla.dev/given-spec: 54b513e2a97ef4311e9ef6a8
    flotilla.dev/given-step: prod
    flotilla.dev/proved-renderers: 4367ab4f4031
  creationTimestamp: "2027-01-02T12:46:46Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 3
  labels:
    env: prod
    flotilla.dev/set: shop
  name: shop-prod
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    controller: true
    kind: FleetSet
    name: shop
    uid: ccfd136c-1f4b-439f-b3a4-1cf997a0f36e
  resourceVersion: "316"
  uid: 1e5c74f6-2290-4e70-a6cb-bd1f2292187f
spec:
  destination:
    name: member
    namespace: prod
  project: shop
  release:
    digest: c7499e9866d67b93d3a73bb5
    name: r2-606e6
    revisions:
    - d397fe5345fed12483cf5b42e314a41601e4740c
    sync: true
  source:
    path: chart
    repoURL: http://git.example.invalid/shop.git
    targetRevision: main
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
    - CreateNamespace=true
status:
  cluster: member
  clusterIdentity: 8f04b4a4-cfb5-4647-8846-e76912a59dde
  clusterName: member
  conditions:
  - lastTransitionTime: "2027-01-02T12:46:50Z"
    message: Synced and Healthy
    observedGeneration: 3
    reason: Ready
    status: "True"
    type: Ready
  health:
    lastTransitionTime: "2027-01-02T12:46:50Z"
    status: Healthy
  history:
  - deployedAt: "2027-01-02T12:46:48Z"
    id: 1
    release: r1-8ae1c
    revision: 1d66eda04ee127d49faa7e4fa54a1500377764e3
  - deployedAt: "2027-01-02T12:46:50Z"
    id: 2
    release: r2-606e6
    revision: d397fe5345fed12483cf5b42e314a41601e4740c
  inventory:
  - kept: '-'
    kind: ConfigMap
    name: settings
    namespace: prod
    operation: 2
    sent: SjvjZPpcREyUFh4x
    uid: fe7b9b6f-c116-42dd-af7b-120a16a82553
  - digest: S-y4zl3i
    kept: '-'
    kind: Secret
    name: made-up
    namespace: prod
    operation: 1
    sent: LE-oLhExAIxK4edw
    uid: d00b2fe1-e06e-4e88-92ca-0e403d577253
  - kept: '-'
    kind: ServiceAccount
    name: until-v3
    namespace: prod
    operation: 1
    sent: ZOmcpsre7eUn3tTR
    uid: 4bf5ffa1-280e-4149-a1b3-f921421d3b82
  - digest: MEhVWfyW
    group: batch
    kept: '-'
    kind: CronJob
    name: report
    namespace: prod
    operation: 1
    sent: J4ppvKasq-ldPt48
    uid: 43f798a0-0910-4f8a-bf42-109b1641765d
  ledger:
    applied:
    - operation: 2
      output: f82ee569e5cc9484ccf87ad6
      pins:
      - d397fe5345fed12483cf5b42e314a41601e4740c
      pinsOf: 1654443563da1dfac5f7c56f
      spec: NW6R8voriKVdgCVbtZLluMEZ13rUcJKkVkcsdQtq+3ys5FHDZ2gqtma/Oz0z1q72Hle0Awejoqcupq/qpxJ48NDUCc9sXt31MMIr2ulCiqBZCxiqzfCSL0S9BnJe7y4MXWZ+tfEqJ76G/6KzBONzMKAB3ssAll0xBg4Fk1csKjMTXqvQag/r1I+2PfV6gLHlzC9tPGqqqoSYbSJA4qlHASbBVigwctn3UhGC0BTrdI03h4lyjJ2ximNhF9rq+IrZMltL3zOKiDUY3XAAWRj8HGs1iNCeUjfvQrt4Ul1dDmJdLPWBvQ+crj8PNnoCRppKrlJ0bqVcbv27gbP2awvcJm8xOciHZ2CDqMnquw
    attempted: 44ff517e33454cdc85d51602
    deployed: f82ee569e5cc9484ccf87ad6
    installation: Complete
    operation: 2
    renderedBy: 4367ab4f4031
    renderedFrom: 44ff517e33454cdc85d51602
    syncedPins:
    - d397fe5345fed12483cf5b42e314a41601e4740c
  observedGeneration: 3
  operationState:
    digest: 44ff517e33454cdc85d51602
    effect: f82ee569e5cc9484ccf87ad6+prune
    finishedAt: "2027-01-02T12:46:50Z"
    helmEvent: Upgrade
    id: 1e5c74f6-2290-4e70-a6cb-bd1f2292187f-2
    message: 'objects: 1 applied, 1 run as hooks'
    number: 2
    operation:
      initiatedBy:
        automated: true
      sync:
        prune: true
    phase: Succeeded
    pins:
    - d397fe5345fed12483cf5b42e314a41601e4740c
    retryTransient: true
    startedAt: "2027-01-02T12:46:50Z"
    syncResult:
      resources:
      - hookPhase: Succeeded
        hookType: PreSync
        kind: ConfigMap
        message: succeeded
        name: hook-cf8463f1
        namespace: prod
        status: Synced
        syncPhase: PreSync
        version: v1
      - kind: ConfigMap
        message: applied
        name: settings
        namespace: prod
        status: Synced
        syncPhase: Sync
        version: v1
      revision: d397fe5345fed12483cf5b42e314a41601e4740c
  release: r2-606e6
  renderer: 4367ab4f4031
  resources:
  - health:
      status: Healthy
    kind: ConfigMap
    name: settings
    namespace: prod
    status: Synced
    version: v1
  - group: batch
    health:
      status: Healthy
    kind: CronJob
    name: report
    namespace: prod
    status: Synced
    version: v1
  - health:
      status: Healthy
    kind: ServiceAccount
    name: until-v3
    namespace: prod
    status: Synced
    version: v1
  - health:
      status: Healthy
    kind: Secret
    name: made-up
    namespace: prod
    status: Synced
    version: v1
  sync:
    revision: d397fe5345fed12483cf5b42e314a41601e4740c
    status: Synced
  syncedDigest: c7499e9866d67b93d3a73bb5
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApproval
metadata:
  creationTimestamp: "2027-01-02T12:46:47Z"
  generation: 1
  labels:
    flotilla.dev/set: shop
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/set: {}
      f:spec:
        .: {}
        f:reason: {}
        f:release: {}
        f:removal: {}
        f:set: {}
        f:step: {}
        f:user: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T12:46:47Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T12:46:48Z"
  name: shop-approve-1798894007834
  namespace: flotilla
  resourceVersion: "280"
  uid: 04a985c0-10f4-4d9a-8094-27e6d1055764
spec:
  reason: dev looks well
  release: r1-8ae1c
  removal: none
  set: shop
  step: prod
  user: sandbox:admin
status:
  conditions:
  - lastTransitionTime: "2027-01-02T12:46:47Z"
    message: ""
    observedGeneration: 1
    reason: Done
    status: "True"
    type: Ready
  observedGeneration: 1
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApproval
metadata:
  creationTimestamp: "2027-01-02T12:46:50Z"
  generation: 1
  labels:
    flotilla.dev/set: shop
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/set: {}
      f:spec:
        .: {}
        f:reason: {}
        f:release: {}
        f:removal: {}
        f:set: {}
        f:step: {}
        f:user: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T12:46:50Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T12:46:50Z"
  name: shop-approve-1798894010493
  namespace: flotilla
  resourceVersion: "309"
  uid: b8f23d50-934d-4033-ae55-17530c37bc39
spec:
  reason: dev looks well
  release: r2-606e6
  removal: none
  set: shop
  step: prod
  user: sandbox:admin
status:
  conditions:
  - lastTransitionTime: "2027-01-02T12:46:50Z"
    message: ""
    observedGeneration: 1
    reason: Done
    status: "True"
    type: Ready
  observedGeneration: 1
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetCluster
metadata:
  annotations:
    flotilla.dev/origin: hub
  creationTimestamp: "2027-01-02T12:46:45Z"
  generation: 1
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:flotilla.dev/origin: {}
      f:spec:
        .: {}
        f:server: {}
    manager: Go-http-client
    operation: Update
    time: "2027-01-02T12:46:45Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:checkedEpoch: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:connection:
          .: {}
          f:state: {}
        f:epoch: {}
        f:identity: {}
        f:incarnation: {}
        f:kubernetesVersion: {}
        f:observedGeneration: {}
        f:owner: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T12:46:45Z"
  name: in-cluster
  namespace: flotilla
  resourceVersion: "232"
  uid: 43fe619d-26b0-47de-9f19-5c6091d7c8d2
spec:
  server: https://kubernetes.default.svc
status:
  checkedEpoch: 1
  conditions:
  - lastTransitionTime: "2027-01-02T12:46:45Z"
    message: the cluster is connected
    observedGeneration: 1
    reason: Connected
    status: "True"
    type: Ready
  connection:
    state: Connected
  epoch: 1
  identity: d120036d-87ca-4e52-9e92-fdf57c9d9b8e
  incarnation: rm5pgsy4ilnd1.1
  kubernetesVersion: v1.34.3
  observedGeneration: 1
  owner: r0
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetCluster
metadata:
  annotations:
    flotilla.dev/origin: argocd
  creationTimestamp: "2027-01-02T12:46:45Z"
  generation: 1
  labels:
    argocd.argoproj.io/secret-type: cluster
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:flotilla.dev/origin: {}
        f:labels:
          .: {}
          f:argocd.argoproj.io/secret-type: {}
      f:spec:
        .: {}
        f:name: {}
        f:secretRef:
          .: {}
          f:name: {}
        f:server: {}
    manager: Go-http-client
    operation: Update
    time: "2027-01-02T12:46:45Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:checkedEpoch: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:connection:
          .: {}
          f:state: {}
        f:epoch: {}
        f:identity: {}
        f:incarnation: {}
        f:kubernetesVersion: {}
        f:observedGeneration: {}
        f:owner: {}
        f:scope:
          .: {}
          f:server: {}
          f:turn: {}
        f:weight: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T12:46:45Z"
  name: member
  namespace: flotilla
  resourceVersion: "237"
  uid: b4dcbfd9-66c9-4ad2-931c-ece0cf8c17e5
spec:
  name: member
  secretRef:
    name: member
  server: https://member.example.invalid
status:
  checkedEpoch: 1
  conditions:
  - lastTransitionTime: "2027-01-02T12:46:45Z"
    message: the cluster is connected
    observedGeneration: 1
    reason: Connected
    status: "True"
    type: Ready
  connection:
    state: Connected
  epoch: 1
  identity: 8f04b4a4-cfb5-4647-8846-e76912a59dde
  incarnation: rm5pgsy4ilnd1.1
  kubernetesVersion: v1.34.3
  observedGeneration: 1
  owner: r0
  scope:
    server: https://member.example.invalid
    turn: 1
  weight: 1
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetProject
metadata:
  creationTimestamp: "2027-01-02T12:46:45Z"
  generation: 1
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:clusterResourceWhitelist: {}
        f:destinations: {}
        f:sourceRepos: {}
    manager: sandbox
    operation: Apply
    time: "2027-01-02T12:46:45Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
    manager: Go-http-client
    operation: Update
    subresource: status
    time: "2027-01-02T12:46:45Z"
  name: shop
  namespace: flotilla
  resourceVersion: "239"
  uid: 5b3418e8-2cfe-49ba-9ec9-2894195391e2
spec:
  clusterResourceWhitelist:
  - group: '*'
    kind: '*'
  destinations:
  - name: member
    namespace: '*'
  sourceRepos:
  - http://git.example.invalid/shop.git
status:
  conditions:
  - lastTransitionTime: "2027-01-02T12:46:45Z"
    message: ""
    observedGeneration: 1
    reason: InForce
    status: "True"
    type: Ready
  observedGeneration: 1
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata:
  annotations:
    flotilla.dev/refresh: "2027-01-02T12:46:51.157772717Z"
  creationTimestamp: "2027-01-02T12:46:45Z"
  finalizers:
  - flotilla.dev/apps
  generation: 1
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:generators: {}
        f:goTemplate: {}
        f:strategy:
          f:rollingSync:
            f:steps: {}
          f:type: {}
        f:template:
          f:metadata:
            f:labels:
              f:env: {}
            f:name: {}
          f:spec:
            f:destination:
              f:name: {}
              f:namespace: {}
            f:project: {}
            f:source:
              f:path: {}
              f:repoURL: {}
              f:targetRevision: {}
            f:syncPolicy:
              f:automated:
                f:prune: {}
                f:selfHeal: {}
              f:syncOptions: {}
    manager: sandbox
    operation: Apply
    time: "2027-01-02T12:46:45Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"flotilla.dev/apps": {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T12:46:45Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:flotilla.dev/refresh: {}
    manager: stored.test
    operation: Update
    time: "2027-01-02T12:46:51Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:actions: {}
        f:ancestry: {}
        f:apps: {}
        f:completedRelease: {}
        f:conditions:
          .: {}
          k:{"type":"ErrorOccurred"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"ParametersGenerated"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"ResourcesUpToDate"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"RolloutProgressing"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:epoch: {}
        f:history: {}
        f:incarnation: {}
        f:latestRelease: {}
        f:notifications: {}
        f:observedGeneration: {}
        f:observedRefresh: {}
        f:owner: {}
        f:phase: {}
        f:proved: {}
        f:release: {}
        f:revisions: {}
        f:steps: {}
        f:waitingFor:
          .: {}
          f:message: {}
          f:reason: {}
          f:since: {}
          f:step: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T12:46:57Z"
  name: shop
  namespace: flotilla
  resourceVersion: "349"
  uid: ccfd136c-1f4b-439f-b3a4-1cf997a0f36e
spec:
  generators:
  - list:
      elements:
      - env: dev
      - env: prod
  goTemplate: true
  strategy:
    rollingSync:
      steps:
      - matchExpressions:
        - key: env
          operator: In
          values:
          - dev
        name: dev
      - approval: true
        matchExpressions:
        - key: env
          operator: In
          values:
          - prod
        name: prod
    type: RollingSync
  template:
    metadata:
      labels:
        env: '{{.env}}'
      name: shop-{{.env}}
    spec:
      destination:
        name: member
        namespace: '{{.env}}'
      project: shop
      source:
        path: chart
        repoURL: http://git.example.invalid/shop.git
        targetRevision: main
      syncPolicy:
        automated:
          prune: true
          selfHeal: true
        syncOptions:
        - CreateNamespace=true
status:
  actions:
  - action: Approve
    at: "2027-01-02T12:46:47Z"
    reason: dev looks well
    release: r1-8ae1c
    step: prod
    uid: 04a985c0-10f4-4d9a-8094-27e6d1055764
    user: sandbox:admin
  - action: Approve
    at: "2027-01-02T12:46:50Z"
    reason: dev looks well
    release: r2-606e6
    step: prod
    uid: b8f23d50-934d-4033-ae55-17530c37bc39
    user: sandbox:admin
  - action: Pause
    at: "2027-01-02T12:46:56Z"
    reason: lunch
    release: r3-3b103
    uid: 5fa8e67c-e04e-456b-b192-a3f05ba5e847
    user: sandbox:admin
  - action: Resume
    at: "2027-01-02T12:46:57Z"
    release: r3-3b103
    uid: 8fe0122e-4b60-4e26-b965-b560fb595799
    user: sandbox:admin
  ancestry:
  - commits:
    - df4d096d870d
    - d397fe5345fe
    - 1d66eda04ee1
  apps: 2
  completedRelease: r2-606e6
  conditions:
  - lastTransitionTime: "2027-01-02T12:46:51Z"
    message: step prod waits for approval of release r3-3b103
    observedGeneration: 1
    reason: Approval
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T12:46:51Z"
    message: ""
    observedGeneration: 1
    reason: Blocked
    status: "False"
    type: RolloutProgressing
  - lastTransitionTime: "2027-01-02T12:46:51Z"
    message: ""
    observedGeneration: 1
    reason: Blocked
    status: "False"
    type: ResourcesUpToDate
  - lastTransitionTime: "2027-01-02T12:46:45Z"
    message: ""
    observedGeneration: 1
    reason: NoError
    status: "False"
    type: ErrorOccurred
  - lastTransitionTime: "2027-01-02T12:46:45Z"
    message: ""
    observedGeneration: 1
    reason: Generated
    status: "True"
    type: ParametersGenerated
  epoch: 1
  history:
  - completedAt: "2027-01-02T12:46:48Z"
    createdAt: "2027-01-02T12:46:45Z"
    name: r1-8ae1c
    outcome: Completed
    revisions:
    - 1d66eda04ee127d49faa7e4fa54a1500377764e3
  - completedAt: "2027-01-02T12:46:50Z"
    createdAt: "2027-01-02T12:46:49Z"
    name: r2-606e6
    outcome: Completed
    revisions:
    - d397fe5345fed12483cf5b42e314a41601e4740c
  - createdAt: "2027-01-02T12:46:51Z"
    name: r3-3b103
    revisions:
    - df4d096d870d26d8d7f5465a793a7c4ff67f559f
  incarnation: rm5pgsy4ilnd1.1
  latestRelease: r3-3b103
  notifications:
  - at: "2027-01-02T12:46:45Z"
    event: Started
    id: 3039f368ae94a4957a9ada67
    release: r1-8ae1c
  - at: "2027-01-02T12:46:47Z"
    event: WaitingForApproval
    id: a53f65f9cc9c5c42d8bd46e6
    message: step prod waits for approval of release r1-8ae1c
    release: r1-8ae1c
    step: prod
  - at: "2027-01-02T12:46:48Z"
    event: Completed
    id: d5c689eb78882c831ab89472
    release: r1-8ae1c
  - at: "2027-01-02T12:46:49Z"
    event: Started
    id: e7f8e4978867a5151ba7447b
    release: r2-606e6
  - at: "2027-01-02T12:46:49Z"
    event: WaitingForApproval
    id: 177af687b0ac009f0e5c99b4
    message: step prod waits for approval of release r2-606e6
    release: r2-606e6
    step: prod
  - at: "2027-01-02T12:46:50Z"
    event: Completed
    id: df7144444e421e77314c39b7
    release: r2-606e6
  - at: "2027-01-02T12:46:51Z"
    event: Started
    id: 0a24509c3f4f1953b9027727
    release: r3-3b103
  - at: "2027-01-02T12:46:51Z"
    event: WaitingForApproval
    id: 37d3cc9237c3ebd5818d875a
    message: step prod waits for approval of release r3-3b103
    release: r3-3b103
    step: prod
  observedGeneration: 1
  observedRefresh: "2027-01-02T12:46:51.157772717Z"
  owner: r0
  phase: Blocked
  proved: 1
  release: r3-3b103
  revisions:
  - repoURL: http://git.example.invalid/shop
    revision: df4d096d870d26d8d7f5465a793a7c4ff67f559f
    targetRevision: main
  steps:
  - apps: 1
    changedIn: r3-3b103
    completedRelease: r3-3b103
    hadApps: true
    name: dev
    phase: Completed
    proved: 1
    renderers:
    - 4367ab4f4031
    selector: env in (dev)
    updated: 1
    verified: true
  - apps: 1
    changedIn: r3-3b103
    completedRelease: r2-606e6
    hadApps: true
    name: prod
    phase: Blocked
    proved: 0
    selector: env in (prod)
    updated: 0
  waitingFor:
    message: step prod waits for approval of release r3-3b103
    reason: Approval
    since: "2027-01-02T12:46:57Z"
    step: prod
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetSuspension
metadata:
  creationTimestamp: "2027-01-02T12:46:57Z"
  generation: 1
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
    manager: Go-http-client
    operation: Update
    subresource: status
    time: "2027-01-02T12:46:57Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        .: {}
        f:app: {}
        f:reason: {}
        f:user: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T12:46:57Z"
  name: suspension-1798894017421666
  namespace: flotilla
  resourceVersion: "352"
  uid: 3a4d970b-48ea-476b-8268-b4bbf8adbcdc
spec:
  app: frozen
  reason: an incident
  user: sandbox:admin
status:
  conditions:
  - lastTransitionTime: "2027-01-02T12:46:57Z"
    message: 'app frozen is suspended by sandbox:admin: an incident'
    observedGeneration: 1
    reason: InForce
    status: "True"
    type: Ready
  observedGeneration: 1
