#ENC[AES256_GCM,data:90h1BA==,iv:HMX8SaVUm8zpUXwOP7QlkQzinVG82UZBvDEZKjZPcuQ=,tag:pEfrVeXVTaIvs4+QQoCHTA==,type:comment]
base:
    user: ENC[AES256_GCM,data:PT8fqtA=,iv:CPyGkeQIaBmZXQ+yfX4K7oooxo3wOLikVM/b1IJDlXA=,tag:4lYI6VLJXeIRM0GH8Ojhaw==,type:str]
    password: ENC[AES256_GCM,data:pS6Dsc36RGkeeW9X7q1WiB60azA4,iv:bJffEXEvtGTEf6RigtvyjMy6gOHkVlX6XIHN+isv3FU=,tag:C59KF/vc6qN2tgqR+YIQTw==,type:str]
    port: ENC[AES256_GCM,data:gSgMDw==,iv:TlnulbqqvrhX27UMuEkCBqWIoNgzHvjppWNZJ/0iHDM=,tag:Wa5ZiWLnu/5ujkbI7dr8sA==,type:int]
other:
    user: ENC[AES256_GCM,data:1BJ5flRd,iv:SwwdovohabRs6Un1FNU46KvmC8ZX6pxKQg5YbXMoO1A=,tag:5Baqr6AbRNDeEd4nRXOrnA==,type:str]
    zone: ENC[AES256_GCM,data:hg==,iv:b2AGt9+JJ0N65QiHMMTYFgYH/IBVOsF9aT0olfw4tS0=,tag:YKNAXh3w78yk21fwxH28aQ==,type:str]
db:
    port: ENC[AES256_GCM,data:nZMjQA==,iv:Sq3/EcD+iCfFcil7HYRwPXYbSwm3UW4xjXZweuWIYOg=,tag:fGyqjfIKP27Rr0gGfTB8sw==,type:int]
    !!merge <<:
        user: ENC[AES256_GCM,data:8gbc84c=,iv:t3Nzhh8Z5qCetj3KZj7qFPayCPDnJxQJfzQoKt31HnA=,tag:oPMH/7a34U8wf2N0EMODcg==,type:str]
        password: ENC[AES256_GCM,data:vGKL0OrPtFaPABvZCmfFDx4/1JMX,iv:8nKe8Bgd5Q1y+wcE2btWA8Vd/m3P3aso+a0lnbBkGtU=,tag:zC0eCfrSO6xbjaiW9MAFfA==,type:str]
        port: ENC[AES256_GCM,data:8Degzg==,iv:2KIehVx+jXP536gRjLBUw8LY8zAxuuAnrGareoIb64s=,tag:HBLN63Efqb97DOoXEnZiaw==,type:int]
    user: ENC[AES256_GCM,data:2T+D1A==,iv:KsYiR2Gljh99E30T83LTtwvWXYQLhCmPe5mAnvdM5lE=,tag:1GvnFjEcjKycjLIqtvSILA==,type:str]
both:
    !!merge <<:
        - user: ENC[AES256_GCM,data:+N9XpXLr,iv:iWlfpMZ1krvu4dF35hVyjqHv1uazQtTYyxQIE1NL0IM=,tag:opaCuKgPLW8snQWu2MbjJQ==,type:str]
          zone: ENC[AES256_GCM,data:rg==,iv:C8GQcminLFcTED3iqwRviOWAyCRN2499xpYkCFKhmJg=,tag:+p16eQcvH5+Ena+njdCgyQ==,type:str]
        - user: ENC[AES256_GCM,data:yjjhYvs=,iv:3QaajqdO3QZF54sBB1iBIfoqrWQ4ZDbeKLRxWghj/cI=,tag:ohnVGiAK1/dj1FlrvCD9EQ==,type:str]
          password: ENC[AES256_GCM,data:mPmF2/GMm9kz2j1xW3+arlpu+Uu+,iv:6lv0kZZ9ylbBxE09a6ZciPbKZp/NGYcL20ZdwqnTYLI=,tag:Nfy3IG9zI4UDm2ejZgK53Q==,type:str]
          port: ENC[AES256_GCM,data:XuC5CQ==,iv:VV45IIQHcNc3wNw5NXhmPNLQax6AYhORYE/rKtgzwKk=,tag:AKLhTIgPwGXnA1TKOU0wRQ==,type:int]
quoted:
    !!merge <<:
        a: ENC[AES256_GCM,data:JA==,iv:0RQnGOcyVtRmlCJxBNQ6SF3Q5RPpR6ymziMVei65pIs=,tag:Nv33sidOgZK3oPd+KGkO1g==,type:str]
list:
    - user: ENC[AES256_GCM,data:dEbNOvrc,iv:2BOUsC4t+bbnzX2HWDSDekJF4/hA2feHY9GMAgfdngE=,tag:WtqdDAqJZwlg/KnK1/UpuA==,type:str]
      zone: ENC[AES256_GCM,data:LQ==,iv:bxhwa+qLZkGaZC0tjrSszn1w25FHrIGHkYGscjm1+sk=,tag:OEpBLz5KSXB7PxObJDLJuw==,type:str]
flags:
    "on": ENC[AES256_GCM,data:yPtt,iv:x7BZXdwSDizZ/eYDP7wlml3C60BTxQSOM6zhCsZDzB8=,tag:w/+6qkm7BoAv+uvr84KbIg==,type:str]
    "y": ENC[AES256_GCM,data:Wb8=,iv:+rLFI7hA3F2Da4pkMbDCRjY1F0+diqgLalMsgr8H4ow=,tag:uEs7IUNiSS75c/+CPglbQA==,type:str]
    oct: ENC[AES256_GCM,data:Il2M,iv:WpQjhG5EsDcAAvBqxMUpTYEAIPh8h8jFhBNUQHQ2q1c=,tag:iLTXhRp0fCJChjkh2EBz9w==,type:int]
    f: ENC[AES256_GCM,data:iA==,iv:WiBB3r7qeJBcRmJJ2vLbdEIkY2NwAUUSEI7njDqH1jI=,tag:R6qp8jLhhL4MXS+6z3o69w==,type:float]
    e: ENC[AES256_GCM,data:lOJXrQ==,iv:8F0QXihG2rnaMpf5MYESHQmZir89n46PgrlutCHuUcU=,tag:5d9GDVvLmwOzew5W3d1UTg==,type:float]
    d: ENC[AES256_GCM,data:w7Q/jxiYQ6GmsgjxCW//0goxA3Q=,iv:8sk32PAaPj3JRW/Bh5fTOJSfED1Vxly17p7/i4mExYo=,tag:coDkRDRYKsBIIJQn4fx7RQ==,type:time]
    bin: ENC[AES256_GCM,data:Xyo=,iv:Mb1918DvAfw53k01rle/Jq4yvFRjagRndsNJtKYuTyM=,tag:8QNqmTf23wMTEk24v0SgHA==,type:str]
    s: ENC[AES256_GCM,data:Nuwy+g==,iv:6FLJDQeVfpjJngCMyID8IktNXN3dAROddFkcLqOonDU=,tag:ENIPprW94cV2T3sNRps9wQ==,type:str]
    t: ENC[AES256_GCM,data:InAEzw==,iv:v4PLeoGSy8pFswHQ11BhoHvvuUgV2d0JkXzbgmFEJyo=,tag:GvwVrfhyFS7ieAu9fEEqLw==,type:bool]
    nul: null
    long: ENC[AES256_GCM,data:hdmOQSkpu1YUTtjkFO7Zsw==,iv:p/KGGwck6sB76+FW+ZV8GTFgZJmtTAkY240otLdX3gE=,tag:4zAaHmhqCfdHQCGrq1C+lg==,type:int]
plain_unencrypted:
    "on": "yes"
    off2: "off"
    oct: 493
    f: 1
    d: 2024-01-02T00:00:00Z
    big: 12345678
    !!merge <<:
        user: second
        zone: a
    s: ENC[AES256_GCM,x
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBTWlNBVlFmdE9kNTFhZEx0
            ZG5WU2NGVENFTlRzdmpUeFJiaGMyTjI0NWhJCjZ5NDc2L0tSZjZYeHc5SGJkUVc5
            cGtXME1jYzNKVWI3OG9wdU9mb1dSRlkKLS0tIFR5MXZ4MDIwVzViZW4zSTFBK0N0
            UDF0R29RSHpteUJVRzhNOFI4NjhjMjQKUBGWFc2zeJSTRcX2TfFVjvcCPMWUMoli
            IiyI3VzcU2Ek0rAyx3eIkTuJcNB4miW7fmp+PD75du3RgzVqkswIpg==
            -----END AGE ENCRYPTED FILE-----
          recipient: age15e4z064aupe0w5nfvfrmp8kmx4el04w8hzenajug5cysmdk0652s5rruww
    lastmodified: "2027-01-02T11:05:10Z"
    mac: ENC[AES256_GCM,data:4geXwRB6hqSg5BOKvAtrrTfoh3oGAqEwTTffEoyNLDWL/wNEDozcgoO/+qm2BhFbKQ4m6RPS8I0Db1hU2hJVEizH1kvAk/Z145yN3Yy149VygKxwNPXT0s+1+uzbi+EsHadOLZzVmS4/Pl9xDt21LkZAapqa7zq9xudVj2U3o44=,iv:kEvx1KaCl8pbBBM6VXLUiX2hGeDEl3khaVYlgwYmX/Q=,tag:Rkxdu9xFNrcnN23Si1xGVw==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
---
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBTWlNBVlFmdE9kNTFhZEx0
            ZG5WU2NGVENFTlRzdmpUeFJiaGMyTjI0NWhJCjZ5NDc2L0tSZjZYeHc5SGJkUVc5
            cGtXME1jYzNKVWI3OG9wdU9mb1dSRlkKLS0tIFR5MXZ4MDIwVzViZW4zSTFBK0N0
            UDF0R29RSHpteUJVRzhNOFI4NjhjMjQKUBGWFc2zeJSTRcX2TfFVjvcCPMWUMoli
            IiyI3VzcU2Ek0rAyx3eIkTuJcNB4miW7fmp+PD75du3RgzVqkswIpg==
            -----END AGE ENCRYPTED FILE-----
          recipient: age15e4z064aupe0w5nfvfrmp8kmx4el04w8hzenajug5cysmdk0652s5rruww
    lastmodified: "2027-01-02T11:05:10Z"
    mac: ENC[AES256_GCM,data:4geXwRB6hqSg5BOKvAtrrTfoh3oGAqEwTTffEoyNLDWL/wNEDozcgoO/+qm2BhFbKQ4m6RPS8I0Db1hU2hJVEizH1kvAk/Z145yN3Yy149VygKxwNPXT0s+1+uzbi+EsHadOLZzVmS4/Pl9xDt21LkZAapqa7zq9xudVj2U3o44=,iv:kEvx1KaCl8pbBBM6VXLUiX2hGeDEl3khaVYlgwYmX/Q=,tag:Rkxdu9xFNrcnN23Si1xGVw==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
---
db:
    password: ENC[AES256_GCM,data:43kRJFkYLeel4mE6,iv:KUic7BTuVbLRZTpX30Uytu2x51vTCbgZHebwsaXq19g=,tag:OYMpI4ISBF2tf469sPKqlw==,type:str]
    list:
        - ENC[AES256_GCM,data:L6g=,iv:Eaz9EHTPlc18d5jmNy2wdzs7diifRTivCwELyAbilus=,tag:ccSD/xSXGg6gAL6/+KBuAw==,type:comment]
        - ENC[AES256_GCM,data:Mg==,iv:KgY2U5xG24spqqFosgvKXhLVNGQavNM7ZZXEXre7cqw=,tag:Zx0OtnAD8MBjJIYbDkxliQ==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBTWlNBVlFmdE9kNTFhZEx0
            ZG5WU2NGVENFTlRzdmpUeFJiaGMyTjI0NWhJCjZ5NDc2L0tSZjZYeHc5SGJkUVc5
            cGtXME1jYzNKVWI3OG9wdU9mb1dSRlkKLS0tIFR5MXZ4MDIwVzViZW4zSTFBK0N0
            UDF0R29RSHpteUJVRzhNOFI4NjhjMjQKUBGWFc2zeJSTRcX2TfFVjvcCPMWUMoli
            IiyI3VzcU2Ek0rAyx3eIkTuJcNB4miW7fmp+PD75du3RgzVqkswIpg==
            -----END AGE ENCRYPTED FILE-----
          recipient: age15e4z064aupe0w5nfvfrmp8kmx4el04w8hzenajug5cysmdk0652s5rruww
    lastmodified: "2027-01-02T11:05:10Z"
    mac: ENC[AES256_GCM,data:4geXwRB6hqSg5BOKvAtrrTfoh3oGAqEwTTffEoyNLDWL/wNEDozcgoO/+qm2BhFbKQ4m6RPS8I0Db1hU2hJVEizH1kvAk/Z145yN3Yy149VygKxwNPXT0s+1+uzbi+EsHadOLZzVmS4/Pl9xDt21LkZAapqa7zq9xudVj2U3o44=,iv:kEvx1KaCl8pbBBM6VXLUiX2hGeDEl3khaVYlgwYmX/Q=,tag:Rkxdu9xFNrcnN23Si1xGVw==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
