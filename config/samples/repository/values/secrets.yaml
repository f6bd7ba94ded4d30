password: ENC[AES256_GCM,data:uo3DFWcop2XtBkgcpwf6iC3xAJ/s,iv:5EY4j/DQZbcFxY0jVQplWDxAT2mZ6WtcgLaETVJRK6k=,tag:Fe6908pOMokPfz6RptI/vA==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBQSmllSkxlTWZlYlpVQVRJ
            ZkJmRnRlN2xweHUrYXlvdW93c093N2U3K21rCnltRENKYlBLcVVUNmNaSFhWTFN2
            ajBCczNQaVRCdU8zOGdCaGFKZ3NhSnMKLS0tIEpFVVRXemZqSTh4dGNYL015ZHV4
            TGR0dkcxalpXRUNkbzVHTW5OOEJOSGsKhFHNHj2eASTEg3xceN7NUUnz+F+BN9Qc
            /joEDzSnAOoTTQ6nJp6OBq7mB+oM7EGJYSFv2CokUMhK72eF5JpORw==
            -----END AGE ENCRYPTED FILE-----
          recipient: age15e4z064aupe0w5nfvfrmp8kmx4el04w8hzenajug5cysmdk0652s5rruww
    lastmodified: "2027-01-02T11:09:10Z"
    mac: ENC[AES256_GCM,data:z2yM2E/iWw5CDE5y+dBd24mov+nboBGoUaKmhSQaAueLWhsvLl+6Sz+cOpceT+A9zWjMfGbSRdamVn8g1wHza3ObNq0JdSBXLCUA4J9WGqosJ1c04c2fs+0gGhWnXU/NgclAIueKNlZkCZlF+Aap0j3D9DBSwl+5fT7FNRWSPwU=,iv:MyqQfZMkIts4OP/2OwOnsNVzGCseCnGYvfuoFj+V54s=,tag:IP4BgYri3AoXYxsmzQE40A==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
