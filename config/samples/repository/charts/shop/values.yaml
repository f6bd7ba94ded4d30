image: nginx
tag: "1.27"
replicas: 1
# Without one, the chart makes up a password, which flotilla then keeps.
password: ""
