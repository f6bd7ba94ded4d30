---
apiVersion: v1
data:
  data: H4sIAAAAAAAA/6pOLMgMSy0qzszPs1IoM9RRyM7MS7FScM7PS8tM900s0FHITS1JTEksSbRSqM5LzE21UihOLSnJzEsvrtVRgIqXwQwoTi0qS02preUCBAAA//9STAVLVwAAAA==
  format: MQ==
  parts: MQ==
kind: Secret
metadata:
  annotations:
    flotilla.dev/served-at: "2027-01-02T19:04:21Z"
    flotilla.dev/sha256: 24144a972cfab9d9da79a080b54bb469e72218787ebb7efa0fdd99697015100c
    flotilla.dev/size: "100"
  creationTimestamp: "2027-01-02T19:04:21Z"
  labels:
    flotilla.dev/read-in: flotilla
    flotilla.dev/stored: file
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:data: {}
        f:format: {}
        f:parts: {}
      f:metadata:
        f:annotations:
          .: {}
          f:flotilla.dev/served-at: {}
          f:flotilla.dev/sha256: {}
          f:flotilla.dev/size: {}
        f:labels:
          .: {}
          f:flotilla.dev/read-in: {}
          f:flotilla.dev/stored: {}
      f:type: {}
    manager: Go-http-client
    operation: Update
    time: "2027-01-02T19:04:21Z"
  name: flotilla-file.f17068650766ebc45d293e1860a0fd8c.0
  namespace: flotilla
  resourceVersion: "379"
  uid: 9187524b-b2d1-4030-9ab6-af575e23ad57
type: Opaque
---
apiVersion: v1
data:
  format: MQ==
  key: REJNVjRFTVJMWTJJRkFBSTI0NFNLTDZZVkRPUlVCR0I3S0ZNRkpMWTNOSzI3TkZEVlREUg==
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:17Z"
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
    time: "2027-01-02T19:04:17Z"
  name: flotilla-gossip
  namespace: flotilla
  resourceVersion: "229"
  uid: 1aedcd28-3194-453a-8e9e-2d11ae59f411
type: Opaque
---
apiVersion: v1
data:
  digest-key: SUZVVTZDTEY1WVVEUERJUURMS1gzWUlOR0pVMjVUVU1GSExXTTZLS00yQ1ZQMzJUREhCUw==
  format: MQ==
  id: bnR2b2FzY29udmRk
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:17Z"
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
    time: "2027-01-02T19:04:17Z"
  name: flotilla-identity
  namespace: flotilla
  resourceVersion: "228"
  uid: 0b537f79-f14b-4159-9010-539e7fd78cac
type: Opaque
---
apiVersion: v1
data:
  data: H4sIAAAAAAAA/3yQwW7zIBCE7/9ToDmTyKD8Jt5zH6GnJjlgs3aRCFiGtGojv3uF3FY9VOXI7Dczu3dkHwcGQTfa7Bq1a/Sj6qg5kDJPkEi3YifOoNMdPU82gu7wDgTVj8bp3rVtc2it06Y3w/HYO0jwC8cCwgNPi3Vcv2z5LUObva7vR9Tfznaety7RXutoSLlAYgi3XHgBIabXZ14YElfOefPLMw97x7n4aItPcV9hEp+QOH9BZwifRUxFLDz5qrEjkZnFGFLxIdhvJvhcsF4khnSrq6pVYrQ++DiBTlutS9UdzyG9satnG5f0zhGkTHfsVNv+79b130cAAAD//4z2GRuCAQAA
  format: MQ==
  seal: Ztcbt3sQbY/qSb+G0uP8Ezv2M40+YVkqafC1l0d7OKE=
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:19Z"
  labels:
    flotilla.dev/stored: notified
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:data: {}
        f:format: {}
        f:seal: {}
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/stored: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"fa84b661-aa8f-451a-bc94-faefc0d67484"}: {}
      f:type: {}
    manager: Go-http-client
    operation: Update
    time: "2027-01-02T19:04:27Z"
  name: flotilla-notified-fa84b661-aa8f-451a-bc94-faefc0d67484
  namespace: flotilla
  ownerReferences:
  - apiVersion: v1
    kind: Secret
    name: on-call
    uid: fa84b661-aa8f-451a-bc94-faefc0d67484
  resourceVersion: "417"
  uid: 653a6dbb-ce11-4a95-bdc5-9741ff4d6afd
type: flotilla.dev/notified
---
apiVersion: v1
data:
  data: H4sIAAAAAAAA/+yUP28bORDF+/sUxtSUzP1D7R/AxcHNFYe7wEgaBypmyeGKyS6XICnBjrDfPeDKlhLYQAwjZSqJg6HmzXs/8QgWR4IWfLYqCywrYGD3Y0ce2oyB9ISR1N8RWsh5Xq14tuL5x6xpednm2T0wCI4ktEfoyZLHOPkA7ecjDCbEVKaBRrLxVCR7gBYGY7+Sgnk7z1sGkUY3YKTUPFJEhRHT9yddxyPZwzyv0DmYL9PCtPdyuePJTZ/u/oUWdjG69vq6N3FNDzi6gdbGHnAw6jrsJrfuTQQGDuPuIoJBRN9TvKODCWay0MKIxqZRikI0FuNSPesZaTGHLefgMIk4b8TA+ekLyWRXGpnsebTywzQY+Zh+BPdxGpOj6eD83hK00e+JQaBB/0M4nM7z6eL/Lk1P3sHtksR/z0NvUhds53lOQ409+ftmL857P+/7inJ/sYRkKRVhw3lOQnLFBeWVzrDZpLrWuisFF5JgZq+I0Gag8FIGxWhsH9aPOA4/6kntrSxq5IUSUtX6F+LCDnOxafMyK0tsqlxq7BrVKKwa5DXvRNl15aahKs+zuqor6rqKNHKtVNNsmopnIuNcQoIRnTs5+ZT2KdgFvkSOxzEsUP/EMQNtLA7mGy3sg6cTnWF1rq/R95NUy0faZW0m2P6h+QXNl2CXtrdyd1UUGgtdNk0h85vfBcSWgTI9pXcMNp3Miq5GlMSrkleiKAvJBQGD3hwoOS10lWveiVpilxcl5zUXG1GIBSxFQXrjnu2X0zia+J7A3/OvZBD23VOQtzu0PV3FHV0tsLOU4m7yKWO0qpseEkVmoePli8/vYZ7nv74HAAD//39lyJQ2BgAA
  edition: MA==
  format: MQ==
  number: MQ==
  part: MA==
  parts: MQ==
  release: cjEtNDNhNDc=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:21Z"
  labels:
    flotilla.dev/set: linked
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
    time: "2027-01-02T19:04:21Z"
  name: flotilla-release.linked.1.0.0
  namespace: flotilla
  resourceVersion: "380"
  uid: b62b0e71-a38f-4aed-8a36-b583d026fed8
type: flotilla.dev/release
---
apiVersion: v1
data:
  data: H4sIAAAAAAAA/9RVPW8bORDt71cYU6+k5X5rgSsObq44XAIjaRyoGJGzKwa7JEFShh2B/z0gZUl24sIwjCCpVhxwZt689zg6gMKZoAfLFoQlryADtZ+3ZKFnGXBL6En846GHIi/aRc4WefGJrfu86ll3Cxk4Qxz6A4ykyKLX1kH/5QCTdD6GaaKZlD8GDdpYie9QjSQgZOeQiyjCJoRNBp5mM6GnmD6TR4Ee4+9HpDHDLQ6H+A0BwgWC03vLU5oloz/f/Ac97Lw3/Wo1Sr+ke5zNREup7nCSYuV22ixH6SEDg353Kr06l87Aox3J39CddFIr6GFGqWJLQc5LhT5Fz9BmSsxl6ewMRjDwFKmx+ivxNPBOm8jeg+If9ST5QyyDe6/nSHg8GLtXBL23e8rA0TT8Szgdz+GY+MHE/pFauE5C/X9q+3e8BZsQQmwq1ZH+V7Nynvw08QvI7YUUqqs2L8RQUZ4PYkBac9YI3DZ5SSU1XLCmQ1ZFgTNAY45onsl5skSUwuLsEgE/ugUGqXCS3yh5DCwdBXeLc3yJdtRcpE9EvJQaNu9ukAvY9/DHk/l+uT0uMqZrrxZyk4GQI8UnDk2xpWZbFw3vCtFRkVeM8WZdQAajvKPIStGUVVWXuagaMWBdE6uadbtu0gZ45oO0B14wwXE//DYOeIT5HvKfJvsztee8Wuc1dl2LvC2xW7dtx+r6ifbDUHQ5E8UW2VC3OVLN8qYsm7QMBDlupTnxxPU8S/8Wdd6yjTJw++0j59fpEV75HV2lBZVFwnfaJoGU2Or7KLdMMv78R9jeQgjhr+8BAAD///zi/DtNBwAA
  edition: MA==
  format: MQ==
  number: MQ==
  part: MA==
  parts: MQ==
  release: cjEtZWEzYzQ=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:18Z"
  labels:
    flotilla.dev/set: parts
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
    time: "2027-01-02T19:04:18Z"
  name: flotilla-release.parts.1.0.0
  namespace: flotilla
  resourceVersion: "257"
  uid: 57b5a42b-8c1c-4712-8976-336a75d67157
type: flotilla.dev/release
---
apiVersion: v1
data:
  data: H4sIAAAAAAAA/9RVTWvcOhTdv18R7trjkb8/4C0e2bxFaUtoNy2zuJauPSq2JSRNSDr4vxdpvpKSwhBCaVceXSTdc885OrOHGSeCFky6ynhRMohg3k0dGWjTCLghdCT+c9BCytJqxZIVSz8lTcvyNmVfIAKriUO7h4FmMuiUsdB+3cMorfNlGmmi2R2KGo2/iW9xHkjAEp1L1qNYNsuyicDRpEd05I9P5FCgQ//7iNSfsKv93n+XBZYLBKt2hodjhrT6fPcOWtg6p9v1epAupgec9EixnO9xlGJtt0rHg3QQgUa3PV29Pl8dgUMzkLuje2mlmqGFCeXsWwqyTs7oQvUMbaLAXBTWVqMHA0+RaqO+EQ8Db5X27D3O/KMaJX/01+DOqckT7hfa7GaC1pkdRWBp7P8nHA/r5XDwg/b9PbVwG4R6f2r7r98Fm2VZfFM5H+i/mpXz5KeJX0BuLqT0IsmzGrsSqURe1sRzVpVZQxV2lNQ5NmVf9EkNXl3U+oDmmZwnS3gpDE42EPCzW6CXM47yOwWPgaGD4HZ1rsdoBsVF+HjEsVSweXODXMC+hT+ezPfb7XGRMWy7WshNBEIO5J849GmRVA1LOmJ9nVOei65sUPgkGeQ9BYNQTVWTV12dYF4UVVmkBa+RhQR45oOQAy+Y4JAPf4wDjjDfQv7TZH+l9iXnecMKrOsKeZVh3VRVnRTFU+37tGaJSDtM+qJiSEXCyiwrQxgIstxIfeKJq2mS7jXqvCaNIrC77sj5bXiEN25LNyGgIk/4Vpkg0Cw69eDllkHGX/wRcjVpNHQV6vVx85qKvGKp6HNirBc9UsOTUmBXsowyKrlIyhqTnOI4vj5ll+WfHwEAAP//QWIvy9gHAAA=
  edition: MA==
  format: MQ==
  number: Mg==
  part: MA==
  parts: MQ==
  release: cjItM2M1NjA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:20Z"
  labels:
    flotilla.dev/set: parts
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
    time: "2027-01-02T19:04:20Z"
  name: flotilla-release.parts.2.0.0
  namespace: flotilla
  resourceVersion: "321"
  uid: 2fc604b6-8c3b-4668-a3d0-c0bcfdbe8587
type: flotilla.dev/release
---
apiVersion: v1
data:
  data: H4sIAAAAAAAA/9RVu27cOhDt71cYU2u11JsScIsLN7cIksBImgRbjMiRloEeBMk17Cz07wG5LztxsTCMIKkkDjgzZ845Gu1hwpGgAZOtOKNOQATTbmzJQJNFIAyhI/mfgwZSllYrlqxY+impG5Y3afIFIrCaBDR76Gkig242FpqvexiUdT5MA400uUNQo/GVxBanniQs0TlkPYplsyybCByNekBHPn0khxId+vcjUp9hV/u9fy4LLBcIdt4ZEdIM6fnz3TtoYOucbtbrXrmYHnDUA8VqusdBybXdzjrulYMINLrtqfT6XDoCh6Ynd0f3yqp5ggZGVJNvKck6NaEL0TO0kQJzUThbjR4MPEWqzfyNRBh4O2vP3uMkPs6DEo++DO7cPHrC/UGb3UTQOLOjCCwN3f+Ew+G8HBI/aN/fUwu3Qaj3p7b/+luwWZbFN1XTgf6rWTlPfpr4BeTmQgqJXEjCmrGUCsEkKyitugTr0se7rmvzghXCCxwBan1A80zOkyW8FAZHGwj42S3QqQkH9Z2Cx8DQQXC7OsdjNP0sZHh4xLGaYfPmBrmAfQt/PJnvt9vjImO4drWQmwik6sl/4iCRp7yTWVelFedVmpelrOuaQQS9uifPSitzzvIS05KRECLnKZNYlW3YAM98EPbACyY47Ic/xgFHmG8h/2myv1L7Uoi8ZgVyXqGoMuR1VfGkKJ5o33UpZ4lMW0y6omJIRcLKLCvDMpBkhVH6xJOYx1G516jzmm0Ugd21R85vw0d447Z0ExZU5AnfziYINMl2fvByqyDjrz9C5n+EYh41GroK9fp4ed3JJM84tiVSiaLkJHJWlVlNFbaU8Bzrsiu6hMdxfP2WXZZ/fgQAAP//fHY/QdgHAAA=
  edition: MA==
  format: MQ==
  number: Mw==
  part: MA==
  parts: MQ==
  release: cjMtODBlZmM=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:21Z"
  labels:
    flotilla.dev/set: parts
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
    time: "2027-01-02T19:04:21Z"
  name: flotilla-release.parts.3.0.0
  namespace: flotilla
  resourceVersion: "354"
  uid: f41c2665-f19e-4541-96cf-3274f496812e
type: flotilla.dev/release
---
apiVersion: v1
data:
  data: H4sIAAAAAAAA/9yVv27bMBDG9z5FcDPtiPovAR2KLB2KtgjSJYWHE3mSWUgUQdFGUkPvXpCyHQPuEGQo2k72nUne3ff9cD6AxoGgBstXZdYgAQO9GxqyUHMGwhI6kh8c1BBHcbGK+CqKH3hVR2nNy0dgMBkSUB+gI00W3WgnqL8foFeT82nqaSDtliTpPdQgaQ8zO0XGjhLmzTxvGDgaTI+O/MWBHEp06L8fe5y2o1kdDmvS+3kGBj021E+hSnjq/NM8v/Q1jTsrwouWzPjt/hPUsHXO1Le3nXJresLB9LRWeo+9kre+xrpTDhgYdFuoQWzR+tCh7cjd015NatRQw4BKw8xA0uSURhey52YHCiqyEE8GfQ8XHTI/+A8S7jiXV/JZi69jr8SzfwZ3bhy8+D4wdqcJamd3xGCivv1I2C/xvFz8Ynx9LzPcBdM+n8q+96dgM3tRuvHhLPHxslF6MefV8py1OGnwm1nsi0yUpUUUyzalKGpli1QJnkts8iihhHIheV4iTwk8AWjM0s2l5R4Yb4fF4cLtBaMrCI7pVmns1U8KOIKlBYNpdc6v0XajkOHDt79WI2z+UmyOM/1xYl58DMde7eSGgVQd+Q0APK5kG2NeJTJuMJNFTFGblBEw6NSevCJpg6IUVS7brMiKoq2wiuI042FLXIIQdsU1CcsKuUbhlP+vWDgN9U/CkGAWx2malzzCMhEl8bbBil/CEPO0LGRDOaVNmsQyazlP8iwJ60HSJKwyJ53EOAzKvcWYt+wnBtOuOWp+t0Xd0Y3b0k1YWcwLvh2ttwO1bMYnb7cKNl7/cRaPMM/zu18BAAD//8GWSzl9BwAA
  edition: MA==
  format: MQ==
  number: MQ==
  part: MA==
  parts: MQ==
  release: cjEtODViYWU=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:18Z"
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
    time: "2027-01-02T19:04:18Z"
  name: flotilla-release.shop.1.0.0
  namespace: flotilla
  resourceVersion: "258"
  uid: 0451f0c9-9117-4790-a4a9-3696dc5531ad
type: flotilla.dev/release
---
apiVersion: v1
data:
  data: H4sIAAAAAAAA/9xVPY/bOhDs3684bC3L1BclC3jFwzWvCJLgcGkSuFiSK5mBRBEUbdzF0H8PKNk+A5cAxhVBksreNcmdnRmMj2CwJ6jBpStkZaYgArPvBTmo0wikI/Sk/vNQQ8rScsWSFUsfk03N8jplnyGC0ZKE+ggtGXLoBzdC/eUInR59aFNHPRm/NMkcoAZFB5iic2XdoGDaTtM2Ak+97dBTuNiTR4Uew/cTxnE32NXxGJM5TBNE0KGgbpynzE9dfpqmF1zjsHdyftGRHT49vIMadt7ber1utY/pCXvbUazNATut1mFG3GoPEVj0O6hB7tCF0qNryT/QQY96MFBDj9rAFIGi0WuDfu5ewPY0sxjN9WgxYLhCGIXFv5L0p70Ck89Gfhw6LZ/DM7j3Qx/ID4V1e0NQe7enCEbqmv8Ju6WelosfbJgfaIb7WbT357H/hlOwnQIp7fB4ofh02WqziHMzPRcuzhz8YBf3QlOjkjyrUHAkjpJXJHNW8mxDJQpKqhw3vCmapILgALR2QXMteTBMkMNhf6X2YqNXJji1G22w099otiM4Wmwwri79GF07SDV/BPixHmD7m9rmtNMvd8yLjvOxm5XcRqB0SyEBIOecSyY5iqzk1CBRxZNGJBBBqw8UGBGJTLNEyTQXMi9FVaVlnpVFMafEtRHmrHjthCVCXlvh3P+rvHBe6o80Q8qx2WxKkVai4bziRSaF4lVxZYaClSyrcikrKRJkrEhlxRtezPGgaJRO2zNPcuh77d8izFvyKYJxL06c3+/QtHTnd3Q3R1YUCN8NLsiBRonhKcitZxl/8scph96io5tQr0+H11TkJUtVkxNjjWqQNjLhCgVnGWXEpUp4hUlOcRzfnrvT9M/3AAAA//8U/QPWCAgAAA==
  edition: MA==
  format: MQ==
  number: Mg==
  part: MA==
  parts: MQ==
  release: cjItYTA3M2Q=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:20Z"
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
    time: "2027-01-02T19:04:20Z"
  name: flotilla-release.shop.2.0.0
  namespace: flotilla
  resourceVersion: "320"
  uid: d4bd38df-771d-4711-9377-c0b3b8430a2e
type: flotilla.dev/release
---
apiVersion: v1
data:
  data: H4sIAAAAAAAA/9xVPY/jNhDt8ysWU8sy9U0JSBFskyJIgsWmSeBiRA5lBhJFULSxG0P/PaBkew34CmOLw91V9oz48ea9h8cTGBwIGnDZhvKsVRCBOQwtOWiyCIQj9CR/8dBAytJqw5INS1+TumF5kyZ/QwSTJQHNCToy5NCPboLmnxP0evKhTT0NZPzaJHOEBiQdYY4ulXWjhHk3z7sIPA22R09h40AeJXoM/88Yp/1oN6dTTOY4zxBBjy3103LLctT10zx/4JrGgxPLiY7s+NfLb9DA3nvbbLed9jG94WB7irU5Yq/lNtwRd9pDBBb9HhoQe3Sh9Og68i901JMeDTQwoDYwRyBp8tqgX7pXsAMtLEZLPVkMGG4QRmHwf0n481yByXcj/hx7Ld7DMXjw4xDID4V1B0PQeHegCCbq1a+E/VrP68Y/bLg/0AzPi2i/X679OayC3RxI6cbXK8XnzVabVZyH6blyceHgC7O4D5pI5EIS1oylVAgmWUFppRKsy9BXSrV5wQpBEByA1q5obiUPhglyOBxu1F5tdGeCc1tpg73+jxY7gqPVBtPm2o/RdaOQy0+AH+sRdt+obc4zfXXHfOi4LHtYyV0EUncUEgBkQgkWWct4ipyxWqUc2yKVEEGnjxQYEXWRVEma5G1RY6W4EorXdauWlLg1wpIV905YI+TeCpf+D+WFy1DfpRkUKp4xFGWd8jbIrKo6V5zdmCGXFWesLBXPGcsLTqJueabkEg+SJuG0vfAkxmHQ/jPCfCafIpgO7Znz5z2ajp78np6WyIoC4fvRBTnQyHZ8C3LrRcb7h5OFh1OMg0VHD6HenhdvlUzyjGNbIpUoSk4iZ1WZ1VRhSwnPsS5VoRIex/HjuTvPP/0fAAD//3rrPHIICAAA
  edition: MA==
  format: MQ==
  number: Mw==
  part: MA==
  parts: MQ==
  release: cjMtZTQzYmY=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:21Z"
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
    time: "2027-01-02T19:04:21Z"
  name: flotilla-release.shop.3.0.0
  namespace: flotilla
  resourceVersion: "355"
  uid: 8370c245-71fb-4f76-af25-b1d5b3b3d3db
type: flotilla.dev/release
---
apiVersion: v1
data:
  format: Mg==
  objects: H4sIAAAAAAAA/zSOz0rEMBgH7z7G75xA1sTVzbks4sFDCj2s7OFr8hVb7R+S1B5K3l0qeB5mmB1zO7DPCfZjBy19wzH18wSLnxMEAmWC3bHNMcDCXW/b++tb7a63gSpXowh89dOBavaRMwRGzvSvTTQyLEYKLNcFpdwF/PeaMkdYKNbq+awu8qV71NI8kZZ01idJ3OmgOuMvoYVA+isfh6iaxURXNf7TONzLw28AAAD//1IGvYy/AAAA
  seal: ZqGyTAnapruYbEnvXuSrQ9bQr8/MYyNWlOFSXyMkUt4=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:20Z"
  labels:
    flotilla.dev/app-uid: 46d6979b-e046-4790-a89c-46c47451a079
    flotilla.dev/render: 03925aaae69243cd5c78752d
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
          k:{"uid":"46d6979b-e046-4790-a89c-46c47451a079"}: {}
      f:type: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:20Z"
  name: flotilla-render-46d6979b-e046-4790-a89c-46c47451a079-03925aaae69243cd5c78752d
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    kind: FleetApp
    name: shop-prod
    uid: 46d6979b-e046-4790-a89c-46c47451a079
  resourceVersion: "344"
  uid: 913da7f7-b1a6-4530-b392-93a268ee67ac
type: Opaque
---
apiVersion: v1
data:
  format: Mg==
  objects: H4sIAAAAAAAA/zSOQUvDMBxH736M3zmBbKmdy3mwgeBhggdlh3+Tf22tbUqSRrDku0uFnR/v8Vb45ottijAfK2ju3zjE3k8wyDsIOEoEs+LHBwcDN6T6eu4uL3urrpf3jCIw9NOGXtkGThAYOdFdm2hkGIzkWC4zSrkJ2O8lJg4wUKzVoVZH+dTutaweSUuq9U4St9qptrJH10Ag/pe3Q+Tn31N3PnxWp+xxKw9/AQAA//+Gqw7ZvwAAAA==
  seal: 6fyTkKrRH1zv81zZtqD25UA9767IKbkw2getumHxIRI=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:21Z"
  labels:
    flotilla.dev/app-uid: 5aeba8a0-a54d-45f6-a09f-fb1f11b60855
    flotilla.dev/render: 6bf46f367993f1084d0ecf7a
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
          k:{"uid":"5aeba8a0-a54d-45f6-a09f-fb1f11b60855"}: {}
      f:type: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:21Z"
  name: flotilla-render-5aeba8a0-a54d-45f6-a09f-fb1f11b60855-6bf46f367993f1084d0ecf7a
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    kind: FleetApp
    name: shop-dev
    uid: 5aeba8a0-a54d-45f6-a09f-fb1f11b60855
  resourceVersion: "364"
  uid: 95e0fa69-ed28-4d71-8805-aedd60561b52
type: Opaque
---
apiVersion: v1
data:
  format: Mg==
  objects: H4sIAAAAAAAA/4SOvU7sMBCF+/sYp3b2ZtdJlrilBiEh0SCKiT32en/syPauhCK/OwoIKiSq0YzmnO9bEKcj65KhXhfQ7F84ZR8DFG5bCBgqBLXg9nNOrGMybFAFTj4YKNzHYL17oBkCFy70HQp0YShkLsUHl1Gr+I3xRwuFEAsVH0P+XJOL2mzWMad43Pj4/xDjCQpPiZ/fg17FHAdOVPjxy2B9aFDrm4A+X3PhBIWWZbsf2rG5szvZdD3Jhga5bYitNK3t9GgmCMznq/NhJRvvOBco9N1+JMOtmYbt0LOlXnbaTjsIJLaJ82FlUjKo9d9HAAAA//+uJeEIYgEAAA==
  seal: 2OqriL9zfNeSvRAU3k2qBeAcnry9kiQLjLTwF/bsCaA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:21Z"
  labels:
    flotilla.dev/app-uid: 62db430f-155c-476a-9398-ac76e925875d
    flotilla.dev/render: ba4b76780e03ff330a3bfcd5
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
          k:{"uid":"62db430f-155c-476a-9398-ac76e925875d"}: {}
      f:type: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:21Z"
  name: flotilla-render-62db430f-155c-476a-9398-ac76e925875d-ba4b76780e03ff330a3bfcd5
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    kind: FleetApp
    name: plugged
    uid: 62db430f-155c-476a-9398-ac76e925875d
  resourceVersion: "385"
  uid: 143f5bed-9e70-4be2-ac45-b9845517f384
type: Opaque
---
apiVersion: v1
data:
  format: MQ==
  sealed: /YrUl9mtkP4Q8pIc1exJIX5jYkeJKgEfbiGu7xt2Ea5tEX3dFsVj1bSbGcAmVEBvep4C05tgqQ==
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:19Z"
  labels:
    flotilla.dev/stored: sensitive
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:format: {}
        f:sealed: {}
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/stored: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"46d6979b-e046-4790-a89c-46c47451a079"}: {}
      f:type: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:19Z"
  name: flotilla-sensitive-46d6979b-e046-4790-a89c-46c47451a079
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    kind: FleetApp
    name: shop-prod
    uid: 46d6979b-e046-4790-a89c-46c47451a079
  resourceVersion: "310"
  uid: 5aa095e9-5cbd-4731-a4f9-a5a511e0783d
type: Opaque
---
apiVersion: v1
data:
  format: MQ==
  sealed: /Q9YV/Xw48ogcKa+pWjvhw0pls7Qi9+hHYTzrzJIDjK1uivjTpgxFjCnsphjl4NFhKC3CZOg+A==
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:19Z"
  labels:
    flotilla.dev/stored: sensitive
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:format: {}
        f:sealed: {}
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/stored: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"5aeba8a0-a54d-45f6-a09f-fb1f11b60855"}: {}
      f:type: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:19Z"
  name: flotilla-sensitive-5aeba8a0-a54d-45f6-a09f-fb1f11b60855
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    kind: FleetApp
    name: shop-dev
    uid: 5aeba8a0-a54d-45f6-a09f-fb1f11b60855
  resourceVersion: "292"
  uid: 93112980-4580-40d3-8284-a48ecef06c49
type: Opaque
---
apiVersion: v1
data:
  format: MQ==
  sealed: 0v/IxjTaPl/HTZ+V5W7fTpLTx6NGyFMnC4OjZ3UU6cmBIvAasClN0+Dg3CDS
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:21Z"
  labels:
    flotilla.dev/stored: sensitive
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:format: {}
        f:sealed: {}
      f:metadata:
        f:labels:
          .: {}
          f:flotilla.dev/stored: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"62db430f-155c-476a-9398-ac76e925875d"}: {}
      f:type: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:21Z"
  name: flotilla-sensitive-62db430f-155c-476a-9398-ac76e925875d
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    kind: FleetApp
    name: plugged
    uid: 62db430f-155c-476a-9398-ac76e925875d
  resourceVersion: "386"
  uid: 7b3d42ed-ff7d-494b-9218-55f571d041d4
type: Opaque
---
apiVersion: v1
data:
  format: MQ==
  objects: H4sIAAAAAAAA/yzOvUoEQRAE4NzHqHh1MO1MkEMMLtjNzrugnWnYPeenmen1lGXeXVYurI8qqA1VfKkBtOGb4yoN9LHB5MdAGA+n2/HtfRoPpyu/jhMGaGR/L5XPq3jbl19LDiBM4qsYBmRO0pS9gKC1hDuBkDjI46roA5RtBsEFNna3/UO/DNDSFltKBqHNRZ1J0sgmze3x6ZdTPOfnc66cw0vUmY9r+gf0S+8PfwEAAP//SI/i29AAAAA=
  seal: ZJsfA5IQw1aQWRSUX7wnYrCr4IntNExyOkDmHwHA2hs=
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:19Z"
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
          k:{"uid":"46d6979b-e046-4790-a89c-46c47451a079"}: {}
      f:type: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:19Z"
  name: flotilla-values-46d6979b-e046-4790-a89c-46c47451a079
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    kind: FleetApp
    name: shop-prod
    uid: 46d6979b-e046-4790-a89c-46c47451a079
  resourceVersion: "308"
  uid: e7372fc8-d3fa-4f91-892d-3f993bbb0145
type: Opaque
---
apiVersion: v1
data:
  format: MQ==
  objects: H4sIAAAAAAAA/yyOvU4DMRCEex5j6gMDBYU7KlKlCB0kxWKv5CP+Wdl7B+jkd0eOrpxPM6NvQ2VXqofdsFJcuMF+blD+VVj4q76c3sLh+OweT4ePFRMkkttL5eubnY7ldc4eFu/sKismZErchByPD153AotEnu8XQZ8gpAEWxpOS+RkK/TJBSpt1LhkWLRQxykkiKTcz4sMfpXjOT+dcKfvXKIGOS7oB9Evvd/8BAAD//5hoAjbPAAAA
  seal: j9v16Yf16nejNXVmpC5pdS0fh5+MvaerC+sHdbm170E=
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:19Z"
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
          k:{"uid":"5aeba8a0-a54d-45f6-a09f-fb1f11b60855"}: {}
      f:type: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:19Z"
  name: flotilla-values-5aeba8a0-a54d-45f6-a09f-fb1f11b60855
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    kind: FleetApp
    name: shop-dev
    uid: 5aeba8a0-a54d-45f6-a09f-fb1f11b60855
  resourceVersion: "289"
  uid: e73f9a71-24e3-4de5-a9bd-a0cb542e6729
type: Opaque
---
apiVersion: v1
data:
  format: MQ==
  objects: H4sIAAAAAAAA/6pWKkpNzi9KUbKqrq3lAgQAAP///BMcXQ4AAAA=
  seal: dYEENqz8hT7PrSoM3bSVGmt1H2dD/ozVYb4JeFcJ6Kw=
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:21Z"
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
          k:{"uid":"62db430f-155c-476a-9398-ac76e925875d"}: {}
      f:type: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:21Z"
  name: flotilla-values-62db430f-155c-476a-9398-ac76e925875d
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    kind: FleetApp
    name: plugged
    uid: 62db430f-155c-476a-9398-ac76e925875d
  resourceVersion: "384"
  uid: 23020d3d-9190-47d1-8256-5fa50e3498eb
type: Opaque
---
apiVersion: v1
data:
  name: bWVtYmVy
  server: aHR0cHM6Ly9tZW1iZXIuZXhhbXBsZS5pbnZhbGlk
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:16Z"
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
    time: "2027-01-02T19:04:16Z"
  name: member
  namespace: flotilla
  resourceVersion: "227"
  uid: 2220b880-3ebc-4126-8f2d-960f5c638079
type: Opaque
---
apiVersion: v1
data:
  groupWait: MHM=
  sets: YXBwIGluIChmcm96ZW4sIGxvc3Qp
  token: c3RvcmVk
  type: d2ViaG9vaw==
kind: Secret
metadata:
  creationTimestamp: "2027-01-02T19:04:17Z"
  labels:
    flotilla.dev/secret-type: notification
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:flotilla.dev/secret-type: {}
      f:stringData:
        f:groupWait: {}
        f:sets: {}
        f:token: {}
        f:type: {}
        f:url: {}
    manager: sandbox
    operation: Apply
    time: "2027-01-02T19:04:17Z"
  name: on-call
  namespace: flotilla
  resourceVersion: "240"
  uid: fa84b661-aa8f-451a-bc94-faefc0d67484
type: Opaque
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  annotations:
    flotilla.dev/drain: "false"
    flotilla.dev/replica-record: '{"format":1,"state":"Active","beat":6,"run":"yarr6pw76xtf","home":"30c51484b7b9e288500b3d26","placement":3,"gossip":{"address":"${GOSSIP}","keys":["34850a687fd9"]},"http":"127.0.0.1:15913"}'
  creationTimestamp: "2027-01-02T19:04:17Z"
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
    time: "2027-01-02T19:04:27Z"
  name: flotilla-replica-r0
  namespace: flotilla
  resourceVersion: "419"
  uid: 6fba94db-ffe1-4e48-b7f9-06158565e9fa
spec:
  holderIdentity: yarr6pw76xtf1.1
  leaseDurationSeconds: 10
  renewTime: "2027-01-02T19:04:27.476554Z"
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetAction
metadata:
  creationTimestamp: "2027-01-02T19:04:26Z"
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
    manager: Go-http-client
    operation: Update
    time: "2027-01-02T19:04:26Z"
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
    time: "2027-01-02T19:04:26Z"
  name: shop-pause-1798916666189
  namespace: flotilla
  resourceVersion: "406"
  uid: 3f745688-ae9e-4e03-8195-dc795782159a
spec:
  action: Pause
  reason: lunch
  set: shop
  user: sandbox:admin
status:
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:26Z"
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
  creationTimestamp: "2027-01-02T19:04:26Z"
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
    manager: Go-http-client
    operation: Update
    time: "2027-01-02T19:04:26Z"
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
    time: "2027-01-02T19:04:26Z"
  name: shop-resume-1798916666389
  namespace: flotilla
  resourceVersion: "411"
  uid: b0aadaf6-9242-4be4-ac88-df582474279f
spec:
  action: Resume
  set: shop
  user: sandbox:admin
status:
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:26Z"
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
    flotilla.dev/refresh: "2027-01-02T19:04:21.775068523Z"
  creationTimestamp: "2027-01-02T19:04:17Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 1
  labels:
    app: data
    flotilla.dev/shard: whupv
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          v:"resources-finalizer.argocd.argoproj.io": {}
        f:labels:
          f:app: {}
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
    time: "2027-01-02T19:04:17Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:flotilla.dev/refresh: {}
    manager: stored.test
    operation: Update
    time: "2027-01-02T19:04:21Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T19:04:25Z"
  name: data
  namespace: flotilla
  resourceVersion: "403"
  uid: 227db339-f79c-4b77-b104-b51b37604f22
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
  clusterIdentity: 0e307609-8f23-45a3-a631-aef3d0f4c9db
  clusterName: member
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:18Z"
    message: 'the deletion of PersistentVolumeClaim data/data (it is bound to a volume,
      whose data would be lost) waits for confirmation: run flotilla app confirm data,
      or flotilla app keep data'
    observedGeneration: 1
    reason: AwaitingConfirmation
    status: "False"
    type: Ready
  health:
    lastTransitionTime: "2027-01-02T19:04:18Z"
    message: 'PersistentVolumeClaim data/data: the claim is not bound to a volume'
    status: Progressing
  history:
  - deployedAt: "2027-01-02T19:04:18Z"
    id: 1
    revision: e54702df4e00fdfae9c16dab603e3e6cd168a14e
  - deployedAt: "2027-01-02T19:04:21Z"
    id: 2
    revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
  inventory:
  - kept: '-'
    kind: ConfigMap
    name: settings
    namespace: data
    operation: 1
    sent: yTOUc8uuGUxDP-uO
    uid: 4c98a4ca-abad-42b8-8007-f7a9125a87f1
  - kept: '-'
    kind: PersistentVolumeClaim
    name: data
    namespace: data
    operation: 1
    pending:
      awaits: Confirmation
      id: 2d9f6a40fbd5af7c
      loss: it is bound to a volume, whose data would be lost
      since: "2027-01-02T19:04:21Z"
    sent: PPE9Gqh9kt7dBtoP
    uid: feeb1fac-c359-420d-b9cf-7cc9a4851604
  ledger:
    applied:
    - operation: 2
      output: 9eb03725751eb264f7c1c261
      pins:
      - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
      pinsOf: 4b8f6a45001fe1d573123bef
      spec: Thsb8B8wNvcvIzW0oy/obVrEhB0YCwtMw2LnSeAljbSrIrBmYaz5DiqU/GgiAQ7by5AD9VSktioogSwEYt+AK5TmWceTo3IQY8Pd4AtMPtGgme/0VyR0bUuUHJ+pq7e6gU4q8GjZk/eQgFHnUToYVMGJWx018uCpu7xE+TRejMhC32b68DTOPqCzKR0DXoQAo88XQwiQce1lL/mqvT5TjmH7dPdYasGGrnN7dxMGw7dEVrSKJ9FE3nbnja0f6pYGx++/rBy9La19T7T2iIYi6AwXEdTyGcwOUc4rus5mdJsPIhc9lG+Pl+MbWQTC5vz//KpgW5tMlgtNQ3SPsbw/urpWIEK9BP9Byh9q
    attempted: b130fdba1decccf5fe778ea6
    deployed: 9eb03725751eb264f7c1c261
    installation: Complete
    operation: 2
    pins:
    - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
    pinsOf: 4b8f6a45001fe1d573123bef
    renderedBy: 9b18dbd6c1a6
    renderedFrom: b130fdba1decccf5fe778ea6
    syncedPins:
    - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
  observedGeneration: 1
  observedRefresh: "2027-01-02T19:04:21.775068523Z"
  operationState:
    digest: b130fdba1decccf5fe778ea6
    effect: 9eb03725751eb264f7c1c261+prune
    finishedAt: "2027-01-02T19:04:21Z"
    helmEvent: Upgrade
    id: 227db339-f79c-4b77-b104-b51b37604f22-2
    message: 'objects: 1 left in place'
    number: 2
    operation:
      initiatedBy:
        automated: true
      sync:
        prune: true
    phase: Succeeded
    pins:
    - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
    retryTransient: true
    startedAt: "2027-01-02T19:04:21Z"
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
      revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
  renderer: 9b18dbd6c1a6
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
    revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
    status: OutOfSync
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  creationTimestamp: "2027-01-02T19:04:17Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 1
  labels:
    app: frozen
    flotilla.dev/shard: whupv
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          v:"resources-finalizer.argocd.argoproj.io": {}
        f:labels:
          f:app: {}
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
    time: "2027-01-02T19:04:17Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T19:04:27Z"
  name: frozen
  namespace: flotilla
  resourceVersion: "421"
  uid: 108303b9-816b-42c4-a274-fc9db24959b4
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
  clusterIdentity: 0e307609-8f23-45a3-a631-aef3d0f4c9db
  clusterName: member
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:27Z"
    message: 'app frozen is suspended by sandbox:admin: an incident'
    observedGeneration: 1
    reason: WritesSuspended
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T19:04:27Z"
    message: 'app frozen is suspended by sandbox:admin: an incident'
    observedGeneration: 1
    reason: WritesSuspended
    status: "True"
    type: Suspended
  health:
    lastTransitionTime: "2027-01-02T19:04:19Z"
    status: Healthy
  history:
  - deployedAt: "2027-01-02T19:04:19Z"
    id: 1
    revision: e54702df4e00fdfae9c16dab603e3e6cd168a14e
  inventory:
  - group: rbac.authorization.k8s.io
    kept: '-'
    kind: ClusterRole
    name: shop
    operation: 1
    sent: yvs82RrhBVtcQpwO
    uid: b7e4bf94-520a-4836-8512-1854c14ea8a6
  ledger:
    applied:
    - operation: 1
      output: 8878f32358027d24c7e545ef
      pins:
      - e54702df4e00fdfae9c16dab603e3e6cd168a14e
      pinsOf: bab0b4db3ad75c84a9223862
      spec: 9278s5fuosNC5lGZ1XVJVB6LNoJzj/mklJd0rv2IqHcgU6BYwdsbzHYubKkrhebonWnNODDXyQdDwe0vLV0ak1PgIG53SFBAJpZ81/wuEuN3VH3b95bMoQCA5VH5otmo0f7XSCqvkpUiTdjh99wsR+eNcHVlyatES8TDscAVesrLey6JGFxRR44ZsnI7fzFLLUv0K7fmatLJzmQK46KvP43D2v6Ti1ytl9yG3ywCO1jcKuo7Kj1ytvEjZ5oHBSnIvZ74jZBE+E0TYd7ZNWwzEzPhKEoJ8vjeUao8n9LsCayl2eh+XQWxY5g1djCeonAjPVXr1fwPo0XMXeIVPY9pRq5rzFjMMukxoB5Dwli4gg
    attempted: 8fb929ba714454e332413f64
    deployed: 8878f32358027d24c7e545ef
    installation: Complete
    operation: 1
    pins:
    - e54702df4e00fdfae9c16dab603e3e6cd168a14e
    pinsOf: bab0b4db3ad75c84a9223862
    renderedBy: 9b18dbd6c1a6
    renderedFrom: 8fb929ba714454e332413f64
    syncedPins:
    - e54702df4e00fdfae9c16dab603e3e6cd168a14e
  observedGeneration: 1
  onResume: {}
  operationState:
    digest: 8fb929ba714454e332413f64
    effect: 8878f32358027d24c7e545ef+prune
    finishedAt: "2027-01-02T19:04:19Z"
    helmEvent: Install
    id: 108303b9-816b-42c4-a274-fc9db24959b4-1
    message: 'objects: 1 applied'
    number: 1
    operation:
      initiatedBy:
        automated: true
      sync:
        prune: true
    phase: Succeeded
    pins:
    - e54702df4e00fdfae9c16dab603e3e6cd168a14e
    retryTransient: true
    startedAt: "2027-01-02T19:04:18Z"
    syncResult:
      resources:
      - group: rbac.authorization.k8s.io
        kind: ClusterRole
        message: created
        name: shop
        status: Synced
        syncPhase: Sync
        version: v1
      revision: e54702df4e00fdfae9c16dab603e3e6cd168a14e
  renderer: 9b18dbd6c1a6
  resources:
  - group: rbac.authorization.k8s.io
    health:
      status: Healthy
    kind: ClusterRole
    name: shop
    status: Synced
    version: v1
  sync:
    revision: e54702df4e00fdfae9c16dab603e3e6cd168a14e
    status: Synced
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  annotations:
    flotilla.dev/given: 5f72f0b58cab234008056535
    flotilla.dev/given-spec: 407659e842c0a3e9e530c12a
    flotilla.dev/given-step: all
  creationTimestamp: "2027-01-02T19:04:21Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 1
  labels:
    flotilla.dev/set: linked
    flotilla.dev/shard: whupv
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:flotilla.dev/given: {}
          f:flotilla.dev/given-spec: {}
          f:flotilla.dev/given-step: {}
        f:finalizers:
          .: {}
          v:"resources-finalizer.argocd.argoproj.io": {}
        f:labels:
          .: {}
          f:flotilla.dev/set: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"5f5b2db7-b062-4231-8347-dd7d2b50962f"}: {}
      f:spec:
        .: {}
        f:destination:
          .: {}
          f:name: {}
          f:namespace: {}
        f:project: {}
        f:release:
          .: {}
          f:digest: {}
          f:name: {}
          f:revisions: {}
        f:source:
          .: {}
          f:path: {}
          f:repoURL: {}
          f:targetRevision: {}
        f:syncPolicy:
          .: {}
          f:automated:
            .: {}
            f:prune: {}
            f:selfHeal: {}
          f:syncOptions: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:21Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T19:04:21Z"
  name: linked-app
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    controller: true
    kind: FleetSet
    name: linked
    uid: 5f5b2db7-b062-4231-8347-dd7d2b50962f
  resourceVersion: "392"
  uid: dee9f2e4-0542-447a-bd9e-5d1613f74025
spec:
  destination:
    name: member
    namespace: linked
  project: shop
  release:
    digest: 6bc13b8aace074075343c05e
    name: r1-43a47
    revisions:
    - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce 33fa3f4993c2=sha256:24144a972cfab9d9da79a080b54bb469e72218787ebb7efa0fdd99697015100c
  source:
    path: linked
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
  clusterIdentity: 0e307609-8f23-45a3-a631-aef3d0f4c9db
  clusterName: member
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:21Z"
    message: Synced and Healthy
    observedGeneration: 1
    reason: Ready
    status: "True"
    type: Ready
  health:
    lastTransitionTime: "2027-01-02T19:04:21Z"
    status: Healthy
  history:
  - deployedAt: "2027-01-02T19:04:21Z"
    id: 1
    release: r1-43a47
    revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
  inventory:
  - kept: '-'
    kind: ConfigMap
    name: settings
    namespace: linked
    operation: 1
    sent: aKXOYB_ZPaodB5MO
    uid: fcc908e6-5874-4f57-b3ae-5d7f2cd613bd
  ledger:
    applied:
    - operation: 1
      output: 855883e70eda3ff8ae204f77
      pins:
      - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce 33fa3f4993c2=sha256:24144a972cfab9d9da79a080b54bb469e72218787ebb7efa0fdd99697015100c
      pinsOf: 661ea4a60f034e5e5e716b24
      spec: 6ob6qsfjUOUTRQ9ITK6lPCdTA0VEV5vL40L6iEyLoKEHmggLYaXJTvUchtlT5ntkIBRWVBjFwcQ9MHaSv/aN+ZXkxVdInUPp43rFA6lbB1flWxJeDUfB4ARl6KKScsz/YNSaNbnjd9oeBiwdtq4VYD9fhrsvVInO9f0pH7URNGLy27Atw7v/VDacmwyZjPEBZ38Dq7hAe+5AeDTI0Gm8RmGtZ1M4mS1mjE4x2IEIcga+FN+6Ay+dp3peBQmTj2B9TM0AmAcPFkM3/IQqj0ndj8lR+3zZt91A2Kyj/8u8Ec2CJe2q7rUh5EWQitmTOqTfhOgjDjCMmOtQ21spQJe9iYrrj9QIYljqWEhnIG1u1w
    attempted: d4aac6dae33e88eafdb4c4dc
    comparedGeneration: 1
    deployed: 855883e70eda3ff8ae204f77
    installation: Complete
    operation: 1
    renderedBy: 9b18dbd6c1a6
    renderedFrom: d4aac6dae33e88eafdb4c4dc
    syncedPins:
    - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce 33fa3f4993c2=sha256:24144a972cfab9d9da79a080b54bb469e72218787ebb7efa0fdd99697015100c
  observedGeneration: 1
  operationState:
    digest: d4aac6dae33e88eafdb4c4dc
    effect: 855883e70eda3ff8ae204f77+prune
    finishedAt: "2027-01-02T19:04:21Z"
    helmEvent: Install
    id: dee9f2e4-0542-447a-bd9e-5d1613f74025-1
    message: 'objects: 1 applied'
    number: 1
    operation:
      initiatedBy:
        automated: true
      sync:
        prune: true
    phase: Succeeded
    pins:
    - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce 33fa3f4993c2=sha256:24144a972cfab9d9da79a080b54bb469e72218787ebb7efa0fdd99697015100c
    retryTransient: true
    startedAt: "2027-01-02T19:04:21Z"
    syncResult:
      resources:
      - kind: ConfigMap
        message: created
        name: settings
        namespace: linked
        status: Synced
        syncPhase: Sync
        version: v1
      revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
  release: r1-43a47
  renderer: 9b18dbd6c1a6
  resources:
  - health:
      status: Healthy
    kind: ConfigMap
    name: settings
    namespace: linked
    status: Synced
    version: v1
  sync:
    revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
    status: Synced
  syncedDigest: 6bc13b8aace074075343c05e
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  creationTimestamp: "2027-01-02T19:04:26Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 1
  labels:
    app: lost
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          v:"resources-finalizer.argocd.argoproj.io": {}
        f:labels:
          f:app: {}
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
    time: "2027-01-02T19:04:26Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status: {}
    manager: Go-http-client
    operation: Update
    subresource: status
    time: "2027-01-02T19:04:26Z"
  name: lost
  namespace: flotilla
  resourceVersion: "415"
  uid: 446837f7-6296-47eb-ba30-9e39af52a17b
spec:
  destination:
    name: nowhere
    namespace: lost
  project: shop
  source:
    path: lost
    repoURL: http://git.example.invalid/shop.git
    targetRevision: main
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
    - CreateNamespace=true
status:
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:26Z"
    message: 'spec.destination.name: cluster "nowhere" is not registered: see flotilla
      cluster list'
    observedGeneration: 1
    reason: UnknownCluster
    status: "False"
    type: Ready
  health:
    lastTransitionTime: "2027-01-02T19:04:26Z"
    message: 'spec.destination.name: cluster "nowhere" is not registered: see flotilla
      cluster list'
    status: Unknown
  observedGeneration: 1
  sync:
    status: Unknown
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  creationTimestamp: "2027-01-02T19:04:17Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 1
  labels:
    app: migrating
    flotilla.dev/shard: whupv
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          v:"resources-finalizer.argocd.argoproj.io": {}
        f:labels:
          f:app: {}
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
    time: "2027-01-02T19:04:17Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T19:04:22Z"
  name: migrating
  namespace: flotilla
  resourceVersion: "400"
  uid: ed2ab34e-6a1e-45c8-99f7-508d0a500acf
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
  clusterIdentity: 0e307609-8f23-45a3-a631-aef3d0f4c9db
  clusterName: member
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:18Z"
    message: 'waiting for PreSync hook Pod migrating/migrate-e11687ae: the pod has
      not finished'
    observedGeneration: 1
    reason: Syncing
    status: "False"
    type: Ready
  health:
    lastTransitionTime: "2027-01-02T19:04:18Z"
    message: 'ConfigMap migrating/settings: not applied yet'
    status: Missing
  inventory:
  - kind: ConfigMap
    name: settings
    namespace: migrating
  ledger:
    applied:
    - operation: 1
      output: 05e4e036b2a3fe67b774d2a2
      pins:
      - e54702df4e00fdfae9c16dab603e3e6cd168a14e
      pinsOf: 7235ad18498ea3cd17a05138
      spec: Xl+xZnqlnvZZ4HOPgc2s8eyhviU8FGqYOB+jHF50+FkKSe2s3nP9BRjL+AGUcC54l+4vBlRUbz2apSmrTO9gTGq7A48nnFjus5JYvd+C6DS9qZlmN3s6p6CHeImXEPmfWUWNlCwzUgqdqFPYR/5kcE7FVjzMLTjNL6r7KPDpIyJWgaDkKH+FLiMWEo81Qo2MVcj9kmf5DhY+tyTw2VFGZxO9BrLuWjjokz3GpgDMCU5+WnJEWn9AtreBkZB8zZiEFL+Vn8ijf7nmC9aU2gs/f1TPbtY5BYiDhDHTqJmAbl4egj3e6YBm/XRGh8gnD+GZY1KqYQzD0Qn2tCG39bhLoq+BZ4bbHsPb4oquRfBl2p/R4SGqfg
    attempted: d5e5bbe2a86272d32a6a9545
    installation: Started
    operation: 1
    pins:
    - e54702df4e00fdfae9c16dab603e3e6cd168a14e
    pinsOf: 7235ad18498ea3cd17a05138
    syncedPins:
    - e54702df4e00fdfae9c16dab603e3e6cd168a14e
  observedGeneration: 1
  operationState:
    digest: d5e5bbe2a86272d32a6a9545
    effect: 05e4e036b2a3fe67b774d2a2+prune
    helmEvent: Install
    id: ed2ab34e-6a1e-45c8-99f7-508d0a500acf-1
    message: 'waiting for PreSync hook Pod migrating/migrate-e11687ae: the pod has
      not finished'
    number: 1
    operation:
      initiatedBy:
        automated: true
      sync:
        prune: true
    phase: Running
    pins:
    - e54702df4e00fdfae9c16dab603e3e6cd168a14e
    retryTransient: true
    startedAt: "2027-01-02T19:04:18Z"
    syncResult:
      resources:
      - hookPhase: Running
        hookType: PreSync
        kind: Pod
        message: created
        name: migrate-e11687ae
        namespace: migrating
        status: Synced
        syncPhase: PreSync
        version: v1
      revision: e54702df4e00fdfae9c16dab603e3e6cd168a14e
  renderer: 9b18dbd6c1a6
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
    revision: e54702df4e00fdfae9c16dab603e3e6cd168a14e
    status: OutOfSync
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  annotations:
    flotilla.dev/given: bd48046a260eccc4820da76b
    flotilla.dev/given-spec: da40b8a89cf5d6c1ad87670d
    flotilla.dev/given-step: all
  creationTimestamp: "2027-01-02T19:04:18Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 3
  labels:
    flotilla.dev/set: parts
    flotilla.dev/shard: whupv
  name: parts-changed
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    controller: true
    kind: FleetSet
    name: parts
    uid: e8611f3d-669a-4ce0-99a0-0100216b3d44
  resourceVersion: "362"
  uid: 399541c3-63a4-44e4-8ef2-7a1a1affd723
spec:
  destination:
    name: member
    namespace: changed
  project: shop
  release:
    digest: da828fd3f7278872466d9990
    name: r3-80efc
    revisions:
    - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
  source:
    path: parts/changed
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
  clusterIdentity: 0e307609-8f23-45a3-a631-aef3d0f4c9db
  clusterName: member
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:18Z"
    message: Synced and Healthy
    observedGeneration: 3
    reason: Ready
    status: "True"
    type: Ready
  health:
    lastTransitionTime: "2027-01-02T19:04:18Z"
    status: Healthy
  history:
  - deployedAt: "2027-01-02T19:04:18Z"
    id: 1
    release: r1-ea3c4
    revision: e54702df4e00fdfae9c16dab603e3e6cd168a14e
  - deployedAt: "2027-01-02T19:04:20Z"
    id: 2
    release: r2-3c560
    revision: fd1438ab6ae6ac68ec407639e7abe184a96f5f18
  - deployedAt: "2027-01-02T19:04:21Z"
    id: 3
    release: r3-80efc
    revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
  inventory:
  - kept: '-'
    kind: ConfigMap
    name: settings
    namespace: changed
    operation: 3
    sent: lGsMRK3Vqh8y_18B
    uid: 8accf31f-f7c9-4211-ac27-24a9f8d163b6
  ledger:
    applied:
    - operation: 3
      output: ab459824a53e36eabdcbb724
      pins:
      - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
      pinsOf: 120a4dd050410baddf230535
      spec: fC+ObMiGFC7flSARZvHgmLwrKeEEtLEmZeDUbemP1/YRdRAXeueqHLlZhaQK/F5pAfGSdHZyVkht4CF696JHej6+rJzVbAqDv2PUKR0OJUqhKHHWIXkst//mtI9WnPFwSu9kYEB4E/Aytjz1nVXpH7c27a1I44hcuV9yQs8lPhklVh6C6JSv/a6d114JWGhmB/fE6MK7hbpak5+OFjX6nSMDt7SzqWqY3w5mQMdVJN8GN4eKZIYXztuqkZnl2jdbcIgjHOYUVmJp12q/OmW0VJl+Ox1GqWv0VncafHRDMBKeqs9PYvrQcJuHIdsrXRwWBo8P0K4u63lKgQ/f+Di8BvrztL/m6aFg5VhHWangAU2wgBlj7S6Q
    attempted: 383885ec70dbff7e5c9ac075
    comparedGeneration: 3
    deployed: ab459824a53e36eabdcbb724
    installation: Complete
    operation: 3
    renderedBy: 9b18dbd6c1a6
    renderedFrom: 383885ec70dbff7e5c9ac075
    syncedPins:
    - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
  observedGeneration: 3
  operationState:
    digest: 383885ec70dbff7e5c9ac075
    effect: ab459824a53e36eabdcbb724+prune
    finishedAt: "2027-01-02T19:04:21Z"
    helmEvent: Upgrade
    id: 399541c3-63a4-44e4-8ef2-7a1a1affd723-3
    message: 'objects: 1 applied'
    number: 3
    operation:
      initiatedBy:
        automated: true
      sync:
        prune: true
    phase: Succeeded
    pins:
    - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
    retryTransient: true
    startedAt: "2027-01-02T19:04:21Z"
    syncResult:
      resources:
      - kind: ConfigMap
        message: applied
        name: settings
        namespace: changed
        status: Synced
        syncPhase: Sync
        version: v1
      revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
  release: r3-80efc
  renderer: 9b18dbd6c1a6
  resources:
  - health:
      status: Healthy
    kind: ConfigMap
    name: settings
    namespace: changed
    status: Synced
    version: v1
  sync:
    revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
    status: Synced
  syncedDigest: da828fd3f7278872466d9990
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  annotations:
    flotilla.dev/given: ff2801d2ba1f570ae5106336
    flotilla.dev/given-spec: 960acbbafda59d0ed3f1273a
    flotilla.dev/given-step: all
  creationTimestamp: "2027-01-02T19:04:18Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 1
  labels:
    flotilla.dev/set: parts
    flotilla.dev/shard: whupv
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:flotilla.dev/given: {}
          f:flotilla.dev/given-spec: {}
          f:flotilla.dev/given-step: {}
        f:finalizers:
          .: {}
          v:"resources-finalizer.argocd.argoproj.io": {}
        f:labels:
          .: {}
          f:flotilla.dev/set: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"e8611f3d-669a-4ce0-99a0-0100216b3d44"}: {}
      f:spec:
        .: {}
        f:destination:
          .: {}
          f:name: {}
          f:namespace: {}
        f:project: {}
        f:release:
          .: {}
          f:digest: {}
          f:name: {}
          f:revisions: {}
        f:source:
          .: {}
          f:path: {}
          f:repoURL: {}
          f:targetRevision: {}
        f:syncPolicy:
          .: {}
          f:automated:
            .: {}
            f:prune: {}
            f:selfHeal: {}
          f:syncOptions: {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:18Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T19:04:18Z"
  name: parts-same
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    controller: true
    kind: FleetSet
    name: parts
    uid: e8611f3d-669a-4ce0-99a0-0100216b3d44
  resourceVersion: "279"
  uid: 1e11ab3a-1e87-42e7-b2ed-e4a902b3494e
spec:
  destination:
    name: member
    namespace: same
  project: shop
  release:
    digest: 6cc4905a887ac73a89778155
    name: r1-ea3c4
    revisions:
    - e54702df4e00fdfae9c16dab603e3e6cd168a14e
  source:
    path: parts/same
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
  clusterIdentity: 0e307609-8f23-45a3-a631-aef3d0f4c9db
  clusterName: member
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:18Z"
    message: Synced and Healthy
    observedGeneration: 1
    reason: Ready
    status: "True"
    type: Ready
  health:
    lastTransitionTime: "2027-01-02T19:04:18Z"
    status: Healthy
  history:
  - deployedAt: "2027-01-02T19:04:18Z"
    id: 1
    release: r1-ea3c4
    revision: e54702df4e00fdfae9c16dab603e3e6cd168a14e
  inventory:
  - kept: '-'
    kind: ConfigMap
    name: settings
    namespace: same
    operation: 1
    sent: myLw8ccF5y80Y3qs
    uid: 65ce2093-deda-40bd-9537-7c167108de2e
  ledger:
    applied:
    - operation: 1
      output: 0a34382731c4d116791d0520
      pins:
      - e54702df4e00fdfae9c16dab603e3e6cd168a14e
      pinsOf: e8c4a65f539ad423fb00b99d
      spec: J54Ph0H2iGYXDR+nkALDrR2t05ya2YankgjSjw/HDo4oy2JL8QWYutXQnSJhISeqerJDUQ4VHpLBoRBhM53k49zRL0YfvJDtNRoacWQ51cfMfg3QKov+9KO4aSUnOFOb7gfeTXS8k+ggd1FALKWGWkk1oUyKrCXhXHciOFPSJKTQn5EuTPakgYj+sCKhQ67PigiLYr3ExJLNWGr16WvN1MJYkzitbRlQCTeEA9tbZwvD04WvMWkLllW86bOmMXUjef4g0FJoWtBmjIUFkGFkbiXpoDOvcdiMMkKlpQqnxdrg2Igb4e4C//aNbtbTqtJVkOXxrVnSPs+03NtiMWTqlLZeCT9mhcK2k+MZvmqYFGru
    attempted: 20ddae3875ce69046176d6b0
    comparedGeneration: 1
    deployed: 0a34382731c4d116791d0520
    installation: Complete
    operation: 1
    renderedBy: 9b18dbd6c1a6
    renderedFrom: 20ddae3875ce69046176d6b0
    syncedPins:
    - e54702df4e00fdfae9c16dab603e3e6cd168a14e
  observedGeneration: 1
  operationState:
    digest: 20ddae3875ce69046176d6b0
    effect: 0a34382731c4d116791d0520+prune
    finishedAt: "2027-01-02T19:04:18Z"
    helmEvent: Install
    id: 1e11ab3a-1e87-42e7-b2ed-e4a902b3494e-1
    message: 'objects: 1 applied'
    number: 1
    operation:
      initiatedBy:
        automated: true
      sync:
        prune: true
    phase: Succeeded
    pins:
    - e54702df4e00fdfae9c16dab603e3e6cd168a14e
    retryTransient: true
    startedAt: "2027-01-02T19:04:18Z"
    syncResult:
      resources:
      - kind: ConfigMap
        message: created
        name: settings
        namespace: same
        status: Synced
        syncPhase: Sync
        version: v1
      revision: e54702df4e00fdfae9c16dab603e3e6cd168a14e
  release: r1-ea3c4
  renderer: 9b18dbd6c1a6
  resources:
  - health:
      status: Healthy
    kind: ConfigMap
    name: settings
    namespace: same
    status: Synced
    version: v1
  sync:
    revision: e54702df4e00fdfae9c16dab603e3e6cd168a14e
    status: Synced
  syncedDigest: 6cc4905a887ac73a89778155
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  annotations:
    flotilla.dev/refresh: hard
  creationTimestamp: "2027-01-02T19:04:21Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 1
  labels:
    app: plugged
    flotilla.dev/shard: whupv
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:flotilla.dev/refresh: {}
        f:finalizers:
          v:"resources-finalizer.argocd.argoproj.io": {}
        f:labels:
          f:app: {}
      f:spec:
        f:destination:
          f:namespace: {}
          f:server: {}
        f:project: {}
        f:source:
          f:path: {}
          f:plugin:
            f:name: {}
          f:repoURL: {}
          f:targetRevision: {}
        f:syncPolicy:
          f:automated:
            f:prune: {}
            f:selfHeal: {}
          f:syncOptions: {}
    manager: sandbox
    operation: Apply
    time: "2027-01-02T19:04:21Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T19:04:21Z"
  name: plugged
  namespace: flotilla
  resourceVersion: "395"
  uid: 62db430f-155c-476a-9398-ac76e925875d
spec:
  destination:
    namespace: plugged
    server: https://member.example.invalid
  project: shop
  source:
    path: plugged
    plugin:
      name: word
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
  clusterIdentity: 0e307609-8f23-45a3-a631-aef3d0f4c9db
  clusterName: member
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:21Z"
    message: Synced and Healthy
    observedGeneration: 1
    reason: Ready
    status: "True"
    type: Ready
  health:
    lastTransitionTime: "2027-01-02T19:04:21Z"
    status: Healthy
  history:
  - deployedAt: "2027-01-02T19:04:21Z"
    id: 1
    revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
  inventory:
  - kept: '-'
    kind: ConfigMap
    name: settings
    namespace: plugged
    operation: 1
    sent: n8bPhc46RVvIv0Dy
    uid: f12243a7-4640-4bce-9119-a590994f427d
  ledger:
    applied:
    - operation: 1
      output: d80f7710f611fe99efecb5e3
      pins:
      - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
      pinsOf: ef52ab2dbd99105df3b62ad2
      spec: UtiSFvlvyMt4cy4rxVZPWvrgfdvucF2WSgX+MIqk9wnXY0+eTGEhsKZWnZ6YOzXIRWqXzpRrl0MlzopVEs5Z7ibWGHLU0fzh9S4TDNlv3XOti/VzZLyuHohOtiC+j8zpiRFoGk1Kq67VGo/d/3LTdNSX6WwGR0I4Ur9Tlu9Lw3ATc1ly+d8hmVMLaOAK/AliLBqP2GAxnRDJ3JJcAmKYEl3QRC17utKYRHe/K8d4hmrtu2qKmUboyKcB4TMyxVbz1AIx7b0dVYTZxj8Cl5hoihk1uin0SR8X4MR0O7NbtpysXk9hUZWtP4jVchlKSm3bxct7I2KK0bp9WqG64ooA9E0VE6sEJG9qGd98hNER4/0dyBB4YZR8Mwg1MqdGl4QATlIyMY6Esk4BhA
    attempted: e8c3ce4cb570b0fd103d6e63
    deployed: d80f7710f611fe99efecb5e3
    installation: Complete
    operation: 1
    pins:
    - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
    pinsOf: ef52ab2dbd99105df3b62ad2
    renderedBy: 9b18dbd6c1a6
    renderedFrom: e8c3ce4cb570b0fd103d6e63
    syncedPins:
    - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
  observedGeneration: 1
  observedRefresh: hard
  operationState:
    digest: e8c3ce4cb570b0fd103d6e63
    effect: d80f7710f611fe99efecb5e3+prune
    finishedAt: "2027-01-02T19:04:21Z"
    helmEvent: Install
    id: 62db430f-155c-476a-9398-ac76e925875d-1
    message: 'objects: 1 applied, 1 run as hooks'
    number: 1
    operation:
      initiatedBy:
        automated: true
      sync:
        prune: true
    phase: Succeeded
    pins:
    - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
    retryTransient: true
    startedAt: "2027-01-02T19:04:21Z"
    syncResult:
      resources:
      - hookPhase: Succeeded
        hookType: PreSync
        kind: ConfigMap
        message: succeeded
        name: hook-0d71e722
        namespace: plugged
        status: Synced
        syncPhase: PreSync
        version: v1
      - kind: ConfigMap
        message: created
        name: settings
        namespace: plugged
        status: Synced
        syncPhase: Sync
        version: v1
      revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
  renderer: 9b18dbd6c1a6
  resources:
  - health:
      status: Healthy
    kind: ConfigMap
    name: settings
    namespace: plugged
    status: Synced
    version: v1
  sync:
    revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
    status: Synced
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  annotations:
    flotilla.dev/given: c95171214b59a7f8fcf899bf
    flotilla.dev/given-spec: 907fd415d40bf2f35a586d3c
    flotilla.dev/given-step: dev
  creationTimestamp: "2027-01-02T19:04:18Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 3
  labels:
    env: dev
    flotilla.dev/set: shop
    flotilla.dev/shard: whupv
  name: shop-dev
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    controller: true
    kind: FleetSet
    name: shop
    uid: b36ad91c-5499-44a2-bdb0-0ee8959b7250
  resourceVersion: "369"
  uid: 5aeba8a0-a54d-45f6-a09f-fb1f11b60855
spec:
  destination:
    name: member
    namespace: dev
  project: shop
  release:
    digest: d1e1a53b082a8009f28ab52d
    name: r3-e43bf
    revisions:
    - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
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
  clusterIdentity: 0e307609-8f23-45a3-a631-aef3d0f4c9db
  clusterName: member
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:21Z"
    message: Synced and Healthy
    observedGeneration: 3
    reason: Ready
    status: "True"
    type: Ready
  health:
    lastTransitionTime: "2027-01-02T19:04:21Z"
    status: Healthy
  history:
  - deployedAt: "2027-01-02T19:04:19Z"
    id: 1
    release: r1-85bae
    revision: e54702df4e00fdfae9c16dab603e3e6cd168a14e
  - deployedAt: "2027-01-02T19:04:20Z"
    id: 2
    release: r2-a073d
    revision: fd1438ab6ae6ac68ec407639e7abe184a96f5f18
  - deployedAt: "2027-01-02T19:04:21Z"
    id: 3
    release: r3-e43bf
    revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
  inventory:
  - kept: '-'
    kind: ConfigMap
    name: settings
    namespace: dev
    operation: 3
    sent: lGsMRK3Vqh8y_18B
    uid: 7bec6283-84f7-414f-99e8-a0af7232748e
  - digest: oO4A4ZdU
    kept: '-'
    kind: Secret
    name: made-up
    namespace: dev
    operation: 1
    sent: KvMEvHEAvGVi-1X7
    uid: 7d6a4b8b-1627-4cab-ab01-084cfa866436
  - digest: MEhVWfyW
    group: batch
    kept: '-'
    kind: CronJob
    name: report
    namespace: dev
    operation: 3
    sent: 9FNoeifz4C-zbxOF
    uid: 642801ed-ca8d-4fc8-8ba0-475449bd4747
  ledger:
    applied:
    - operation: 3
      output: 22a13981d12a1816050c1a78
      pins:
      - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
      pinsOf: b91c7700aaac23f170d27d36
      spec: uHJVEkTRO6GdrkLMTxGHTBdc/td0DURCB51It5/9hrH8TJ6T7IVMalu/47sVXtLGMN26DHpLPWbeL1p0qtXsml39+zNdVKHceCvfzdO7k+FIt9MYloOKXNfDvrZ6JstVvOBkj51t3cKigDboEsj0z5/NoqIl6h6d2I63vNKa9muHoXD+6cBnfsJazDVFNANmX7omqYsomRxRz2zSy0uD/7eJUsq3WiTqYg8IMKN5DaZJi2JdM+A+fYsO/GF/Av6HS0XYmKkhVe5t7MCnsZWU1Xuhv3CU04VhmrPmdOq32emoTzY5261J+e1Vm6P78D6yZCKk/bdSVmZ07E+nY1rFCc9QOihbxb/XGJs4
    attempted: f0e3d8bacd9119262992728f
    comparedGeneration: 3
    deployed: 22a13981d12a1816050c1a78
    installation: Complete
    operation: 3
    renderedBy: 9b18dbd6c1a6
    renderedFrom: f0e3d8bacd9119262992728f
    syncedPins:
    - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
  observedGeneration: 3
  operationState:
    digest: f0e3d8bacd9119262992728f
    effect: 22a13981d12a1816050c1a78+prune
    finishedAt: "2027-01-02T19:04:21Z"
    helmEvent: Upgrade
    id: 5aeba8a0-a54d-45f6-a09f-fb1f11b60855-3
    message: 'objects: 2 applied, 1 run as hooks, 1 deleted'
    number: 3
    operation:
      initiatedBy:
        automated: true
      sync:
        prune: true
    phase: Succeeded
    pins:
    - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
    retryTransient: true
    startedAt: "2027-01-02T19:04:21Z"
    syncResult:
      resources:
      - hookPhase: Succeeded
        hookType: PreSync
        kind: ConfigMap
        message: succeeded
        name: hook-3b96c193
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
      - group: batch
        kind: CronJob
        message: applied
        name: report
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
      revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
  release: r3-e43bf
  renderer: 9b18dbd6c1a6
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
    revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
    status: Synced
  syncedDigest: d1e1a53b082a8009f28ab52d
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata:
  annotations:
    flotilla.dev/given: 5070384cc8cb1a0052c86f65
    flotilla.dev/given-spec: 54b513e2a97ef4311e9ef6a8
    flotilla.dev/given-step: prod
    flotilla.dev/proved-renderers: 9b18dbd6c1a6
  creationTimestamp: "2027-01-02T19:04:18Z"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  generation: 3
  labels:
    env: prod
    flotilla.dev/set: shop
    flotilla.dev/shard: whupv
  name: shop-prod
  namespace: flotilla
  ownerReferences:
  - apiVersion: flotilla.dev/v1alpha1
    controller: true
    kind: FleetSet
    name: shop
    uid: b36ad91c-5499-44a2-bdb0-0ee8959b7250
  resourceVersion: "348"
  uid: 46d6979b-e046-4790-a89c-46c47451a079
spec:
  destination:
    name: member
    namespace: prod
  project: shop
  release:
    digest: 26af997b28bf668653cbd685
    name: r2-a073d
    revisions:
    - fd1438ab6ae6ac68ec407639e7abe184a96f5f18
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
  clusterIdentity: 0e307609-8f23-45a3-a631-aef3d0f4c9db
  clusterName: member
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:20Z"
    message: Synced and Healthy
    observedGeneration: 3
    reason: Ready
    status: "True"
    type: Ready
  health:
    lastTransitionTime: "2027-01-02T19:04:20Z"
    status: Healthy
  history:
  - deployedAt: "2027-01-02T19:04:19Z"
    id: 1
    release: r1-85bae
    revision: e54702df4e00fdfae9c16dab603e3e6cd168a14e
  - deployedAt: "2027-01-02T19:04:20Z"
    id: 2
    release: r2-a073d
    revision: fd1438ab6ae6ac68ec407639e7abe184a96f5f18
  inventory:
  - kept: '-'
    kind: ConfigMap
    name: settings
    namespace: prod
    operation: 2
    sent: EKgGVyCvd_5Rm6r8
    uid: d3584f72-ae53-439e-befc-47d953f48900
  - digest: TiHe7QHV
    kept: '-'
    kind: Secret
    name: made-up
    namespace: prod
    operation: 1
    sent: qPs609hLiuA5sovJ
    uid: 25bc6170-31f4-43d8-a662-279b69cbf9e4
  - kept: '-'
    kind: ServiceAccount
    name: until-v3
    namespace: prod
    operation: 1
    sent: KSg6gp_dfMQnxtr7
    uid: b61b4656-b18f-4413-a736-991ed2168ce2
  - digest: MEhVWfyW
    group: batch
    kept: '-'
    kind: CronJob
    name: report
    namespace: prod
    operation: 2
    sent: Rul7RtbQIGXnoI35
    uid: 095f6d9e-a59e-4056-8ef2-442dc7a481e6
  ledger:
    applied:
    - operation: 2
      output: 869c7250f54b159a669ae19f
      pins:
      - fd1438ab6ae6ac68ec407639e7abe184a96f5f18
      pinsOf: b91c7700aaac23f170d27d36
      spec: PDGN4VGwKSxkCmi74sVXMJej+usjypx97jUKHIaS8yi60UkRMS4veaEWc1Zs0Da9y3Fu3/X1nVH7DGEIXk2OYyzH/7/nIwomDFUb5wnPNoaDHVT8ea15vVYUOmtq6A0G+O54/E9y94O06RhiNLaCXGoB1iUEoHg8FSNYPOU0mc8saf5Km5Ko98r0YcLSQPaxC502nUHtT8FKlYrQxL+BzFG1pRqAJ8tw23M69IsXTpOlHLP5HU9XQU2OtHudocxaZ1dwPdaQwdUc6Ix4ChQII7NH1A36la1MHCUtq4e0eFZN7D0mnKnQuCQ6hjvhdkT4e8WQiRlI294QSmIhrincMXNsaHQUKWKvpCiWAg
    attempted: 9f54693a3075aaf8f7a2ec0c
    comparedGeneration: 3
    deployed: 869c7250f54b159a669ae19f
    installation: Complete
    operation: 2
    renderedBy: 9b18dbd6c1a6
    renderedFrom: 9f54693a3075aaf8f7a2ec0c
    syncedPins:
    - fd1438ab6ae6ac68ec407639e7abe184a96f5f18
  observedGeneration: 3
  operationState:
    digest: 9f54693a3075aaf8f7a2ec0c
    effect: 869c7250f54b159a669ae19f+prune
    finishedAt: "2027-01-02T19:04:20Z"
    helmEvent: Upgrade
    id: 46d6979b-e046-4790-a89c-46c47451a079-2
    message: 'objects: 2 applied, 1 run as hooks'
    number: 2
    operation:
      initiatedBy:
        automated: true
      sync:
        prune: true
    phase: Succeeded
    pins:
    - fd1438ab6ae6ac68ec407639e7abe184a96f5f18
    retryTransient: true
    startedAt: "2027-01-02T19:04:20Z"
    syncResult:
      resources:
      - hookPhase: Succeeded
        hookType: PreSync
        kind: ConfigMap
        message: succeeded
        name: hook-041ab62e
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
      - group: batch
        kind: CronJob
        message: applied
        name: report
        namespace: prod
        status: Synced
        syncPhase: Sync
        version: v1
      revision: fd1438ab6ae6ac68ec407639e7abe184a96f5f18
  release: r2-a073d
  renderer: 9b18dbd6c1a6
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
    revision: fd1438ab6ae6ac68ec407639e7abe184a96f5f18
    status: Synced
  syncedDigest: 26af997b28bf668653cbd685
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetApproval
metadata:
  creationTimestamp: "2027-01-02T19:04:19Z"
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
    manager: Go-http-client
    operation: Update
    time: "2027-01-02T19:04:19Z"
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
    time: "2027-01-02T19:04:19Z"
  name: shop-approve-1798916659729
  namespace: flotilla
  resourceVersion: "306"
  uid: 09a758e4-44a1-456a-91f6-20df769fe00b
spec:
  reason: dev looks well
  release: r1-85bae
  removal: none
  set: shop
  step: prod
  user: sandbox:admin
status:
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:19Z"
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
  creationTimestamp: "2027-01-02T19:04:20Z"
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
    manager: Go-http-client
    operation: Update
    time: "2027-01-02T19:04:20Z"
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
    time: "2027-01-02T19:04:20Z"
  name: shop-approve-1798916660678
  namespace: flotilla
  resourceVersion: "342"
  uid: 1ae53c3a-a7b0-41cb-a6ea-303a35c6251b
spec:
  reason: dev looks well
  release: r2-a073d
  removal: none
  set: shop
  step: prod
  user: sandbox:admin
status:
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:20Z"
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
  creationTimestamp: "2027-01-02T19:04:17Z"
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
    time: "2027-01-02T19:04:17Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T19:04:17Z"
  name: in-cluster
  namespace: flotilla
  resourceVersion: "236"
  uid: d0bb3ba3-151f-4de2-8a6b-63ca53b3122e
spec:
  server: https://kubernetes.default.svc
status:
  apis:
  - admissionregistration.k8s.io/v1 MutatingWebhookConfiguration ValidatingAdmissionPolicy
    ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration
  - apiextensions.k8s.io/v1 CustomResourceDefinition
  - apiregistration.k8s.io/v1 APIService
  - apps/v1 ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet
  - authentication.k8s.io/v1 SelfSubjectReview TokenReview
  - authorization.k8s.io/v1 LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview
    SubjectAccessReview
  - autoscaling/v1 HorizontalPodAutoscaler
  - autoscaling/v2 HorizontalPodAutoscaler
  - batch/v1 CronJob Job
  - certificates.k8s.io/v1 CertificateSigningRequest
  - coordination.k8s.io/v1 Lease
  - discovery.k8s.io/v1 EndpointSlice
  - events.k8s.io/v1 Event
  - flotilla.dev/v1alpha1 FleetAction FleetApp FleetApproval FleetCluster FleetProject
    FleetSet FleetSuspension FleetTicket
  - flowcontrol.apiserver.k8s.io/v1 FlowSchema PriorityLevelConfiguration
  - networking.k8s.io/v1 IPAddress Ingress IngressClass NetworkPolicy ServiceCIDR
  - node.k8s.io/v1 RuntimeClass
  - policy/v1 PodDisruptionBudget
  - rbac.authorization.k8s.io/v1 ClusterRole ClusterRoleBinding Role RoleBinding
  - resource.k8s.io/v1 DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice
  - scheduling.k8s.io/v1 PriorityClass
  - storage.k8s.io/v1 CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment
    VolumeAttributesClass
  - v1 Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node
    PersistentVolume PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota
    Secret Service ServiceAccount
  checkedEpoch: 1
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:17Z"
    message: the cluster is connected
    observedGeneration: 1
    reason: Connected
    status: "True"
    type: Ready
  connection:
    state: Connected
  discoveryDigest: 4184904ff0d3f5c63700a2aadb66c8ac
  epoch: 1
  identity: 2717e196-cc0c-4568-bf34-842c86f95ac6
  incarnation: yarr6pw76xtf1.1
  kubernetesVersion: v1.34.3
  observedGeneration: 1
  owner: r0
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetCluster
metadata:
  annotations:
    flotilla.dev/origin: argocd
  creationTimestamp: "2027-01-02T19:04:17Z"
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
    time: "2027-01-02T19:04:17Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T19:04:17Z"
  name: member
  namespace: flotilla
  resourceVersion: "239"
  uid: a05fb558-ec2d-4b92-9656-6a0b679f05d5
spec:
  name: member
  secretRef:
    name: member
  server: https://member.example.invalid
status:
  apis:
  - admissionregistration.k8s.io/v1 MutatingWebhookConfiguration ValidatingAdmissionPolicy
    ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration
  - apiextensions.k8s.io/v1 CustomResourceDefinition
  - apiregistration.k8s.io/v1 APIService
  - apps/v1 ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet
  - authentication.k8s.io/v1 SelfSubjectReview TokenReview
  - authorization.k8s.io/v1 LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview
    SubjectAccessReview
  - autoscaling/v1 HorizontalPodAutoscaler
  - autoscaling/v2 HorizontalPodAutoscaler
  - batch/v1 CronJob Job
  - certificates.k8s.io/v1 CertificateSigningRequest
  - coordination.k8s.io/v1 Lease
  - discovery.k8s.io/v1 EndpointSlice
  - events.k8s.io/v1 Event
  - flowcontrol.apiserver.k8s.io/v1 FlowSchema PriorityLevelConfiguration
  - networking.k8s.io/v1 IPAddress Ingress IngressClass NetworkPolicy ServiceCIDR
  - node.k8s.io/v1 RuntimeClass
  - policy/v1 PodDisruptionBudget
  - rbac.authorization.k8s.io/v1 ClusterRole ClusterRoleBinding Role RoleBinding
  - resource.k8s.io/v1 DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice
  - scheduling.k8s.io/v1 PriorityClass
  - storage.k8s.io/v1 CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment
    VolumeAttributesClass
  - v1 Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node
    PersistentVolume PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota
    Secret Service ServiceAccount
  checkedEpoch: 1
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:17Z"
    message: the cluster is connected
    observedGeneration: 1
    reason: Connected
    status: "True"
    type: Ready
  connection:
    state: Connected
  discoveryDigest: f77c40e0a780f237ad7413d97c1237d8
  epoch: 1
  identity: 0e307609-8f23-45a3-a631-aef3d0f4c9db
  incarnation: yarr6pw76xtf1.1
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
  creationTimestamp: "2027-01-02T19:04:17Z"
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
    time: "2027-01-02T19:04:17Z"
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
    time: "2027-01-02T19:04:17Z"
  name: shop
  namespace: flotilla
  resourceVersion: "242"
  uid: 01f216de-b241-490b-8bd2-4465a6ef5c20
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
  - lastTransitionTime: "2027-01-02T19:04:17Z"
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
  creationTimestamp: "2027-01-02T19:04:21Z"
  finalizers:
  - flotilla.dev/apps
  generation: 1
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:generators: {}
        f:template:
          f:metadata:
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
    time: "2027-01-02T19:04:21Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"flotilla.dev/apps": {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:21Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T19:04:21Z"
  name: linked
  namespace: flotilla
  resourceVersion: "393"
  uid: 5f5b2db7-b062-4231-8347-dd7d2b50962f
spec:
  generators:
  - list:
      elements:
      - env: linked
  template:
    metadata:
      name: '{{env}}-app'
    spec:
      destination:
        name: member
        namespace: linked
      project: shop
      source:
        path: linked
        repoURL: http://git.example.invalid/shop.git
        targetRevision: main
      syncPolicy:
        automated:
          prune: true
          selfHeal: true
        syncOptions:
        - CreateNamespace=true
status:
  ancestry:
  - commits:
    - ec4cdea9002e
    - fd1438ab6ae6
    - e54702df4e00
  apps: 1
  completedRelease: r1-43a47
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:21Z"
    message: release r1-43a47 is proved by 1 of 1 apps
    observedGeneration: 1
    reason: Completed
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T19:04:21Z"
    message: ""
    observedGeneration: 1
    reason: Completed
    status: "False"
    type: RolloutProgressing
  - lastTransitionTime: "2027-01-02T19:04:21Z"
    message: ""
    observedGeneration: 1
    reason: Completed
    status: "True"
    type: ResourcesUpToDate
  - lastTransitionTime: "2027-01-02T19:04:21Z"
    message: ""
    observedGeneration: 1
    reason: NoError
    status: "False"
    type: ErrorOccurred
  - lastTransitionTime: "2027-01-02T19:04:21Z"
    message: ""
    observedGeneration: 1
    reason: Generated
    status: "True"
    type: ParametersGenerated
  epoch: 1
  history:
  - commit:
      author: sandbox
      repoURL: http://git.example.invalid/shop.git
      revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
      subject: Change the apps
      time: "2027-01-02T19:04:20Z"
    completedAt: "2027-01-02T19:04:21Z"
    createdAt: "2027-01-02T19:04:21Z"
    name: r1-43a47
    outcome: Completed
    revisions:
    - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
    - sha256:24144a972cfab9d9da79a080b54bb469e72218787ebb7efa0fdd99697015100c
  incarnation: yarr6pw76xtf1.1
  latestRelease: r1-43a47
  notifications:
  - at: "2027-01-02T19:04:21Z"
    event: Started
    id: 5969d8f1b501beb39f53c5f2
    release: r1-43a47
  - at: "2027-01-02T19:04:21Z"
    event: Completed
    id: 9b1304dc1a5397275a9e53d5
    release: r1-43a47
  observedGeneration: 1
  owner: r0
  phase: Completed
  proved: 1
  release: r1-43a47
  revisions:
  - repoURL: http://git.example.invalid/shop
    revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
    targetRevision: main
  - repoURL: http://files.example.invalid/settings.yaml
    revision: sha256:24144a972cfab9d9da79a080b54bb469e72218787ebb7efa0fdd99697015100c
    targetRevision: file:c38a03d5cd8f
  steps:
  - apps: 1
    changedIn: r1-43a47
    completedRelease: r1-43a47
    name: all
    phase: Completed
    proved: 1
    renderers:
    - 9b18dbd6c1a6
    updated: 1
    verified: true
  weight: 1
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata:
  annotations:
    flotilla.dev/refresh: "2027-01-02T19:04:20.895285938Z"
  creationTimestamp: "2027-01-02T19:04:17Z"
  finalizers:
  - flotilla.dev/apps
  generation: 1
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:generators: {}
        f:template:
          f:metadata:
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
    time: "2027-01-02T19:04:17Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"flotilla.dev/apps": {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:17Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:flotilla.dev/refresh: {}
    manager: stored.test
    operation: Update
    time: "2027-01-02T19:04:20Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T19:04:21Z"
  name: parts
  namespace: flotilla
  resourceVersion: "363"
  uid: e8611f3d-669a-4ce0-99a0-0100216b3d44
spec:
  generators:
  - list:
      elements:
      - part: changed
      - part: same
  template:
    metadata:
      name: parts-{{part}}
    spec:
      destination:
        name: member
        namespace: '{{part}}'
      project: shop
      source:
        path: parts/{{part}}
        repoURL: http://git.example.invalid/shop.git
        targetRevision: main
      syncPolicy:
        automated:
          prune: true
          selfHeal: true
        syncOptions:
        - CreateNamespace=true
status:
  ancestry:
  - commits:
    - ec4cdea9002e
    - fd1438ab6ae6
    - e54702df4e00
  apps: 2
  completedRelease: r3-80efc
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:21Z"
    message: release r3-80efc is proved by 2 of 2 apps
    observedGeneration: 1
    reason: Completed
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T19:04:21Z"
    message: ""
    observedGeneration: 1
    reason: Completed
    status: "False"
    type: RolloutProgressing
  - lastTransitionTime: "2027-01-02T19:04:21Z"
    message: ""
    observedGeneration: 1
    reason: Completed
    status: "True"
    type: ResourcesUpToDate
  - lastTransitionTime: "2027-01-02T19:04:18Z"
    message: ""
    observedGeneration: 1
    reason: NoError
    status: "False"
    type: ErrorOccurred
  - lastTransitionTime: "2027-01-02T19:04:18Z"
    message: ""
    observedGeneration: 1
    reason: Generated
    status: "True"
    type: ParametersGenerated
  epoch: 1
  history:
  - commit:
      author: sandbox
      repoURL: http://git.example.invalid/shop.git
      revision: e54702df4e00fdfae9c16dab603e3e6cd168a14e
      subject: Change the apps
      time: "2027-01-02T19:04:17Z"
    completedAt: "2027-01-02T19:04:18Z"
    createdAt: "2027-01-02T19:04:18Z"
    name: r1-ea3c4
    outcome: Completed
    revisions:
    - e54702df4e00fdfae9c16dab603e3e6cd168a14e
  - commit:
      author: sandbox
      compareURL: http://git.example.invalid/shop/compare/e54702df4e00fdfae9c16dab603e3e6cd168a14e...fd1438ab6ae6ac68ec407639e7abe184a96f5f18
      repoURL: http://git.example.invalid/shop.git
      revision: fd1438ab6ae6ac68ec407639e7abe184a96f5f18
      subject: Change the apps
      time: "2027-01-02T19:04:20Z"
    completedAt: "2027-01-02T19:04:20Z"
    createdAt: "2027-01-02T19:04:20Z"
    name: r2-3c560
    outcome: Completed
    revisions:
    - fd1438ab6ae6ac68ec407639e7abe184a96f5f18
  - commit:
      author: sandbox
      compareURL: http://git.example.invalid/shop/compare/fd1438ab6ae6ac68ec407639e7abe184a96f5f18...ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
      repoURL: http://git.example.invalid/shop.git
      revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
      subject: Change the apps
      time: "2027-01-02T19:04:20Z"
    completedAt: "2027-01-02T19:04:21Z"
    createdAt: "2027-01-02T19:04:21Z"
    name: r3-80efc
    outcome: Completed
    revisions:
    - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
  incarnation: yarr6pw76xtf1.1
  latestRelease: r3-80efc
  notifications:
  - at: "2027-01-02T19:04:18Z"
    event: Started
    id: cb44bc156bb9817661d66425
    release: r1-ea3c4
  - at: "2027-01-02T19:04:18Z"
    event: Completed
    id: 0f0890ca11daa6cd446e2c81
    release: r1-ea3c4
  - at: "2027-01-02T19:04:20Z"
    event: Started
    id: 0e2c3ad0f19dfd342176827a
    release: r2-3c560
  - at: "2027-01-02T19:04:20Z"
    event: Completed
    id: de84a54ad7e201ff28c1eb83
    release: r2-3c560
  - at: "2027-01-02T19:04:21Z"
    event: Started
    id: 45ffb007174efa5d23520652
    release: r3-80efc
  - at: "2027-01-02T19:04:21Z"
    event: Completed
    id: 7217fbdec02da331d80f6655
    release: r3-80efc
  observedGeneration: 1
  observedRefresh: "2027-01-02T19:04:20.895285938Z"
  owner: r0
  phase: Completed
  proved: 2
  release: r3-80efc
  revisions:
  - repoURL: http://git.example.invalid/shop
    revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
    targetRevision: main
  steps:
  - apps: 2
    changedIn: r3-80efc
    completedRelease: r3-80efc
    name: all
    phase: Completed
    proved: 2
    renderers:
    - 9b18dbd6c1a6
    updated: 2
    verified: true
  unchangedApps:
  - AAAAAAAAIAA=
  weight: 1
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata:
  annotations:
    flotilla.dev/refresh: "2027-01-02T19:04:20.91067292Z"
  creationTimestamp: "2027-01-02T19:04:17Z"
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
    time: "2027-01-02T19:04:17Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"flotilla.dev/apps": {}
    manager: flotilla
    operation: Update
    time: "2027-01-02T19:04:17Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:flotilla.dev/refresh: {}
    manager: stored.test
    operation: Update
    time: "2027-01-02T19:04:20Z"
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status: {}
    manager: flotilla
    operation: Update
    subresource: status
    time: "2027-01-02T19:04:26Z"
  name: shop
  namespace: flotilla
  resourceVersion: "412"
  uid: b36ad91c-5499-44a2-bdb0-0ee8959b7250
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
    at: "2027-01-02T19:04:19Z"
    reason: dev looks well
    release: r1-85bae
    step: prod
    uid: 09a758e4-44a1-456a-91f6-20df769fe00b
    user: sandbox:admin
  - action: Approve
    at: "2027-01-02T19:04:20Z"
    reason: dev looks well
    release: r2-a073d
    step: prod
    uid: 1ae53c3a-a7b0-41cb-a6ea-303a35c6251b
    user: sandbox:admin
  - action: Pause
    at: "2027-01-02T19:04:26Z"
    reason: lunch
    release: r3-e43bf
    uid: 3f745688-ae9e-4e03-8195-dc795782159a
    user: sandbox:admin
  - action: Resume
    at: "2027-01-02T19:04:26Z"
    release: r3-e43bf
    uid: b0aadaf6-9242-4be4-ac88-df582474279f
    user: sandbox:admin
  ancestry:
  - commits:
    - ec4cdea9002e
    - fd1438ab6ae6
    - e54702df4e00
  apps: 2
  completedRelease: r2-a073d
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:21Z"
    message: step prod waits for approval of release r3-e43bf
    observedGeneration: 1
    reason: Approval
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T19:04:21Z"
    message: ""
    observedGeneration: 1
    reason: Blocked
    status: "False"
    type: RolloutProgressing
  - lastTransitionTime: "2027-01-02T19:04:21Z"
    message: ""
    observedGeneration: 1
    reason: Blocked
    status: "False"
    type: ResourcesUpToDate
  - lastTransitionTime: "2027-01-02T19:04:18Z"
    message: ""
    observedGeneration: 1
    reason: NoError
    status: "False"
    type: ErrorOccurred
  - lastTransitionTime: "2027-01-02T19:04:18Z"
    message: ""
    observedGeneration: 1
    reason: Generated
    status: "True"
    type: ParametersGenerated
  diffs:
  - apps: 1
    basis: 8234c096c032037b
    dangers:
    - apps:
      - shop-prod (member)
      clusters: 1
      count: 1
      kind: Deletion
      message: is deleted
      object: ServiceAccount prod/until-v3
    groups:
    - apps:
      - shop-prod (member)
      clusters: 1
      count: 1
      objects:
      - change: Changed
        diff: |
          data.version:
          - v2
          + v3
        kind: ConfigMap
        name: settings
        namespace: prod
      - change: Removed
        diff: ""
        kind: ServiceAccount
        name: until-v3
        namespace: prod
      - change: Changed
        diff: |
          spec.jobTemplate.spec.template.spec.containers[main].image:
          - report:v2
          + report:v3
        kind: CronJob
        name: report
        namespace: prod
    release: r3-e43bf
    step: prod
  epoch: 1
  history:
  - commit:
      author: sandbox
      repoURL: http://git.example.invalid/shop.git
      revision: e54702df4e00fdfae9c16dab603e3e6cd168a14e
      subject: Change the apps
      time: "2027-01-02T19:04:17Z"
    completedAt: "2027-01-02T19:04:20Z"
    createdAt: "2027-01-02T19:04:18Z"
    name: r1-85bae
    outcome: Completed
    revisions:
    - e54702df4e00fdfae9c16dab603e3e6cd168a14e
  - commit:
      author: sandbox
      compareURL: http://git.example.invalid/shop/compare/e54702df4e00fdfae9c16dab603e3e6cd168a14e...fd1438ab6ae6ac68ec407639e7abe184a96f5f18
      repoURL: http://git.example.invalid/shop.git
      revision: fd1438ab6ae6ac68ec407639e7abe184a96f5f18
      subject: Change the apps
      time: "2027-01-02T19:04:20Z"
    completedAt: "2027-01-02T19:04:20Z"
    createdAt: "2027-01-02T19:04:20Z"
    images:
    - from: report:v1
      to: report:v2
    name: r2-a073d
    outcome: Completed
    revisions:
    - fd1438ab6ae6ac68ec407639e7abe184a96f5f18
  - commit:
      author: sandbox
      compareURL: http://git.example.invalid/shop/compare/fd1438ab6ae6ac68ec407639e7abe184a96f5f18...ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
      repoURL: http://git.example.invalid/shop.git
      revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
      subject: Change the apps
      time: "2027-01-02T19:04:20Z"
    createdAt: "2027-01-02T19:04:21Z"
    images:
    - from: report:v2
      to: report:v3
    name: r3-e43bf
    revisions:
    - ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
  incarnation: yarr6pw76xtf1.1
  latestRelease: r3-e43bf
  notifications:
  - at: "2027-01-02T19:04:18Z"
    event: Started
    id: fcb26aff288f2fe0034a1671
    release: r1-85bae
  - at: "2027-01-02T19:04:19Z"
    event: WaitingForApproval
    id: 583482f6ab3c09a6b1430fea
    message: step prod waits for approval of release r1-85bae
    release: r1-85bae
    step: prod
  - at: "2027-01-02T19:04:20Z"
    event: Completed
    id: ffd35a591e1e6376660f5747
    release: r1-85bae
  - at: "2027-01-02T19:04:20Z"
    event: Started
    id: 6bcabce7c178662ca96df5df
    release: r2-a073d
  - at: "2027-01-02T19:04:20Z"
    event: WaitingForApproval
    id: 04d22cd48cd733f60e179130
    message: step prod waits for approval of release r2-a073d
    release: r2-a073d
    step: prod
  - at: "2027-01-02T19:04:20Z"
    event: Completed
    id: 31386b9e952377e5af5adb0e
    release: r2-a073d
  - at: "2027-01-02T19:04:21Z"
    event: Started
    id: c00427cac46cdbf76eddefd5
    release: r3-e43bf
  - at: "2027-01-02T19:04:21Z"
    event: WaitingForApproval
    id: a99b2b5ce430d988496e9161
    message: step prod waits for approval of release r3-e43bf
    release: r3-e43bf
    step: prod
  observedGeneration: 1
  observedRefresh: "2027-01-02T19:04:20.91067292Z"
  owner: r0
  phase: Blocked
  proved: 1
  release: r3-e43bf
  revisions:
  - repoURL: http://git.example.invalid/shop
    revision: ec4cdea9002e5c0d05e27f1a964cdefffb4505ce
    targetRevision: main
  steps:
  - apps: 1
    changedIn: r3-e43bf
    completedRelease: r3-e43bf
    hadApps: true
    name: dev
    phase: Completed
    proved: 1
    renderers:
    - 9b18dbd6c1a6
    selector: env in (dev)
    updated: 1
    verified: true
  - apps: 1
    changedIn: r3-e43bf
    completedRelease: r2-a073d
    hadApps: true
    name: prod
    phase: Blocked
    proved: 0
    selector: env in (prod)
    updated: 0
  waitingFor:
    message: step prod waits for approval of release r3-e43bf
    reason: Approval
    since: "2027-01-02T19:04:21Z"
    step: prod
  weight: 1
---
apiVersion: flotilla.dev/v1alpha1
kind: FleetSuspension
metadata:
  creationTimestamp: "2027-01-02T19:04:27Z"
  generation: 1
  managedFields:
  - apiVersion: flotilla.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        .: {}
        f:app: {}
        f:reason: {}
        f:user: {}
    manager: Go-http-client
    operation: Update
    time: "2027-01-02T19:04:27Z"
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
    time: "2027-01-02T19:04:27Z"
  name: suspension-1798916667458017
  namespace: flotilla
  resourceVersion: "420"
  uid: c78d4444-0868-4d8c-82bc-734745c2bd92
spec:
  app: frozen
  reason: an incident
  user: sandbox:admin
status:
  conditions:
  - lastTransitionTime: "2027-01-02T19:04:27Z"
    message: 'app frozen is suspended by sandbox:admin: an incident'
    observedGeneration: 1
    reason: InForce
    status: "True"
    type: Ready
  observedGeneration: 1
