# Scripts source this to set up the vendor's SDK. `fpgacl run` has done that already.
