<?xml version="1.0" encoding="UTF-8"?>
<!-- Apache Avro and its code generator, which judge the contract service's verdicts in the interoperability tests. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>waypost</groupId>
  <artifactId>avro</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.avro</groupId>
      <artifactId>avro-compiler</artifactId>
      <version>1.12.1</version>
    </dependency>
    <dependency>
      <groupId>org.apache.avro</groupId>
      <artifactId>avro-idl</artifactId>
      <version>1.12.1</version>
    </dependency>
  </dependencies>
</project>
